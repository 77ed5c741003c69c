"""Cells such as <0.05 and >100, which give a limit in place of a value."""

from dataclasses import fields, replace
from functools import cached_property

import numpy as np
import polars as pl

from dnml.arrays import Floats
from dnml.io.tables.columns import Column
from dnml.io.tables.table import Table

_BELOW, _ABOVE = r"^\s*[<\u2264]=?\s*", r"^\s*[>\u2265]=?\s*"


class CensoredColumn(Column):
    """Its numbers hold the limits."""

    @cached_property
    def sides(self) -> Floats:
        """-1 where the value lies below the number, 1 where above, and otherwise 0."""
        below, above = (self.cells.str.contains(sign).fill_null(False).to_numpy() for sign in (_BELOW, _ABOVE))
        return (above * 1.0 - below) * ~np.isnan(self.numbers)

    @cached_property
    def _parsed(self) -> Floats:
        is_declared = self.cells.str.strip_chars().str.to_lowercase().is_in(list(self.spelling.missing_words))
        bare = self.cells.str.replace(f"{_BELOW}|{_ABOVE}", "")
        return np.where(is_declared.fill_null(False).to_numpy(), np.nan, Column(self.name, bare, self.spelling)._parsed)


def with_limits(table: Table) -> Table:
    """A column that is numbers but for such cells becomes a CensoredColumn."""
    columns = [_as_censored(column) for column in table.columns]
    return (
        table if all(a is b for a, b in zip(columns, table.columns, strict=True)) else replace(table, columns=columns)
    )


def _as_censored(column: Column) -> Column:
    if column.cells.dtype != pl.String or not len(column.strays):
        return column
    if not column.cells.gather(column.strays).str.contains(f"{_BELOW}|{_ABOVE}").any():
        return column
    censored = CensoredColumn(**{field.name: getattr(column, field.name) for field in fields(column)})
    return censored if censored.is_numeric and len(censored.strays) < len(column.strays) else column
