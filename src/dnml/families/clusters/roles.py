"""The role of each column: a measurement, a category, a count or the batch."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dnml.arrays import Flags, Floats, Ints
from dnml.errors import InputError, counted, listing
from dnml.families.clusters.fitted import censored_cells, counts_of
from dnml.families.clusters.fitting import Rows
from dnml.families.clusters.options import ClusterOptions
from dnml.interface.request import names_from
from dnml.io.tables.choosing import ColumnSpec, SelectedColumns, choose_columns, judge_measurement
from dnml.io.tables.columns import Column
from dnml.io.tables.kinds import kind_of
from dnml.io.tables.table import Table, named_columns
from dnml.limits import require_categories
from dnml.mixture.fitted import Items
from dnml.mixture.redundancy import redundant_columns

MOST_BATCHES = 1_000


@dataclass(frozen=True)
class Roles:
    options: ClusterOptions

    @cached_property
    def categories(self) -> list[str]:
        return names_from(self.options.categories)

    @cached_property
    def counts(self) -> list[str]:
        return names_from(self.options.counts)

    @property
    def adjusted(self) -> list[str]:
        return [] if self.options.adjust is None else names_from([self.options.adjust])  # type: ignore[list-item]

    def suited_to(self, table: Table) -> ClusterOptions:
        """Among named columns, words are categories. Beside them so are codes, and whole numbers from 0 are counts."""
        categories, counts = named_columns(table, self.categories), named_columns(table, self.counts)
        asked = [] if table.is_array else named_columns(table, names_from(self.options.columns))
        named = [column for column in asked if column not in categories + counts]
        words = [column for column in named if not column.is_numeric]
        codes = [
            c for c in named if c.is_numeric and (why := judge_measurement(c, kind_of(c, True))) and not why.is_final
        ]
        if len(words + codes) < len(named):
            categories += words + codes
            tallies = [column for column in named if column not in categories and _is_count(column)]
            counts += tallies if categories and len(words + codes + tallies) < len(named) else []
        return replace(self.options, categories=[c.name for c in categories], counts=[c.name for c in counts])

    def choose(self, table: Table, choice: ColumnSpec) -> SelectedColumns:
        discrete = [*self.categories, *self.counts]
        chosen = choose_columns(
            table,
            replace(choice, also=discrete, reserved={**choice.reserved, **dict.fromkeys(self.adjusted, "the batches")}),
            lambda c, kind: None if c.name in discrete else judge_measurement(c, kind),
        )
        measured = replace(chosen, columns=[column for column in chosen.columns if column.name not in discrete])
        measured.require(1, "measurements", "For categories use `dnml classes`, or name the columns with --columns.")
        values = table.measurements(measured.columns)
        is_own_choice = not (choice.columns or table.is_array)
        if is_own_choice and table.rows > 4 and all(column.distinct == 2 for column in measured.columns):
            raise InputError(
                f"Every numeric column of {table.name} has only two values ({listing(measured.names)}), "
                "so they are categories, not measurements. Use `dnml classes`."
            )
        for column in filter(self.is_category, chosen.columns):
            require_categories(column.name, column.distinct)
        ordered = sorted(chosen.columns, key=lambda column: self.is_category(column) + 2 * (column.name in self.counts))
        return replace(chosen, columns=ordered).without(redundant_columns(measured.names, values))

    def is_category(self, column: Column) -> bool:
        return column.name in self.categories

    def rows(self, chosen: SelectedColumns, weights: Floats, wanted: Flags) -> tuple[Rows, Items, Flags]:
        categories = [column for column in chosen.columns if self.is_category(column)]
        counts = [column for column in chosen.columns if column.name in self.counts]
        m, items = len(chosen.columns) - len(categories + counts), Items.of(categories, weights)
        if not m:
            raise InputError("Mixed columns need at least one measurement. For categories alone, use `dnml classes`.")
        values = chosen.table.measurements(chosen.columns[:m])
        censored = censored_cells(chosen.columns[:m], values, None)
        if categories or counts:
            answers = np.where(items.answers < 0, np.nan, items.answers)
            values = np.vstack([values, answers, counts_of(chosen.table, counts)])
        kept = wanted & ~np.isnan(values).all(axis=0)
        if censored:
            censored = censored._replace(limits=censored.limits[:, kept], sides=censored.sides[:, kept])
        values = values if kept.all() else values[:, kept]
        return Rows(values, m, items.levels, weights[kept], self._batches(chosen.table, kept), censored), items, kept

    def _batches(self, table: Table, kept: Flags) -> Ints | None:
        if not self.adjusted:
            return None
        column = table.column(self.adjusted[0])
        codes, keys, _ = replace(column, cells=column.cells.filter(kept)).categories
        if not 0 < len(keys) <= min(MOST_BATCHES, len(codes) / 3):
            raise InputError(
                f"Column {column.name!r} has {counted(len(keys), 'different value')} in {len(codes):,} rows, so it "
                f"does not name batches. --adjust takes up to {MOST_BATCHES:,}, with 3 rows each on average."
            )
        return codes.astype(np.int64)


def _is_count(column: Column) -> bool:
    values = column.numbers[~np.isnan(column.numbers)]
    return len(values) > 0 and values.min() == 0 and not (values % 1).any()
