"""The predictors and the target, as the user has them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from dnml.arrays import Floats
from dnml.errors import InputError
from dnml.io.tables.choosing import ColumnSpec, choose_columns
from dnml.io.tables.columns import Categories, Column
from dnml.io.tables.shapes import PREDICTORS
from dnml.io.tables.table import Table, named_columns
from dnml.limits import require_categories, require_magnitude


@dataclass(frozen=True, eq=False)
class Inputs:
    source: str
    names: Sequence[str]
    values: Floats
    """(variables, rows), with NaN for a blank. A category is given by its code."""
    categories: Mapping[int, Categories] = field(default_factory=dict)
    ids: Column | None = None
    account: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    values: Floats
    """0 or 1 if there are classes; NaN for a blank."""
    classes: Sequence[Any] = ()


def inputs_of(table: Table, choice: ColumnSpec, categories: Sequence[str]) -> Inputs:
    """Constant columns of numbers stay in, so that `coef_` has a place for them."""
    choice = replace(choice, also=categories, shapes=PREDICTORS)
    chosen = choose_columns(table, choice, lambda column, kind: None).with_constant_numbers()
    chosen.require(1, "predictors", "Name them with --columns.")
    coded, values, found = named_columns(table, categories), np.empty((len(chosen.columns), table.rows)), {}
    for j, column in enumerate(chosen.columns):
        is_declared = column.is_declared_category or column.distinct <= len(column.labels)
        if column in coded or not column.is_numeric or (is_declared and column.distinct > 2):
            found[j] = column.categories
            require_categories(column.name, len(found[j].keys))
            values[j] = np.where(found[j].codes < 0, np.nan, found[j].codes)
        else:
            values[j] = table.measurements([column])[0]
    require_magnitude(table.name, values.T, chosen.names)
    return Inputs(table.name, chosen.names, values, found, chosen.id, chosen.account())


def target_of(table: Table, column: Column) -> Target:
    place = f"The target {column.name!r}"
    if column.is_numeric:
        values = table.measurements([column])[0]
        require_magnitude(table.name, values[:, None], [column.name])
        distinct: list[Any] = np.unique(values[~np.isnan(values)])[:3].tolist()
    else:
        codes, keys, names = column.categories
        if len(keys) > 2:
            raise InputError(
                f"{place} holds {len(keys):,} different words, and must hold numbers or just two values. "
                "Merge its values into two, or choose another with --target."
            )
        order = np.argsort(keys)
        values, distinct = np.append(order, np.nan)[codes], [names[code] for code in order]
    if len(distinct) < 2:
        state = f"is constant: it has 1 class, {distinct[0]!r}" if distinct else "is empty"
        raise InputError(f"{place} {state}. There is nothing to predict; choose another with --target.")
    if len(distinct) > 2:
        return Target(column.name, values)
    if column.is_numeric:
        values = np.where(np.isnan(values), np.nan, values == distinct[1])
        distinct = [int(value) for value in distinct] if all(value % 1 == 0 for value in distinct) else distinct
    return Target(column.name, values, distinct)
