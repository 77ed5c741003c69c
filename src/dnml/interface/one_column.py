"""What the analyses of a single column of numbers share."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.errors import InputError, counted, listing
from dnml.interface.assigning import TableModel
from dnml.io.tables.choosing import (
    ColumnSpec,
    Objection,
    SelectedColumns,
    choose_columns,
    id_column,
    judge_measurement,
    matching_columns,
)
from dnml.io.tables.columns import Column, varies
from dnml.io.tables.kinds import Kind, words_of
from dnml.io.tables.shapes import SAMPLES, Shape, lists_values, require_shape
from dnml.io.tables.table import Table
from dnml.limits import require_rows
from dnml.report.assignment import Assignment

_CLOCKS = {"t", "time", "step", "period", "day", "week", "month", "quarter", "year"}
_LARGEST, _NARROWEST = 1e150, 1e-150


class Measured(NamedTuple):
    chosen: SelectedColumns
    values: Floats
    """One per row, NaN for a blank."""
    present: Floats

    @property
    def name(self) -> str:
        return self.chosen.names[0]

    @property
    def place(self) -> str:
        return f"Column {self.name!r} of {self.chosen.table.name}"

    def account(self) -> list[str]:
        blanks = len(self.values) - len(self.present)
        return [*self.chosen.account(), *([f"Left out {counted(blanks, 'blank cell')}."] if blanks else [])]

    def require(self, least: int) -> None:
        """At least this many values, not all the same."""
        require_rows(self.place, len(self.present), least, "Use more data.")
        # A column by itself may be fine timestamps.
        if not varies(self.present, noise=1e-14):
            raise InputError(f"{self.place} is constant: every value is {self.present[0]:g}. Choose another column.")


def measure(
    table: Table, name: str | int | None, id_name: str | None = None, shapes: Collection[Shape] = SAMPLES
) -> Measured:
    """The column that was named or, failing that, the only one that suits. `shapes` are those that can be read."""
    if name is None:
        require_shape(table, shapes, flag="--column")
    else:
        # A name settles which column is meant, but not that its rows are one series, or count once each.
        in_doubt = {Shape.STACKED, *([Shape.FREQUENCIES] if lists_values(table.column(str(name))) else [])}
        require_shape(table, {*shapes, *(set(Shape) - in_doubt)})
    if name is not None or len(table.columns) == 1:
        column = table.columns[0] if name is None else table.column(str(name))
        ids = id_column(table, id_name)
        chosen = SelectedColumns(table, [column], None if ids is column else ids, {})
    else:
        chosen = choose_columns(table, ColumnSpec(id=id_name, shapes=tuple(Shape)), _judge)
        chosen.require(1, "numbers", "Name one with --column.")
        if len(chosen.columns) > 1:
            raise InputError(
                f"{table.name} has {len(chosen.columns)} columns that would suit: {listing(chosen.names, 12)}. "
                "Name one with --column."
            )
    values = _numbers(table, chosen.columns[0])
    measured = Measured(chosen, values, values[~np.isnan(values)])
    if not len(measured.present):
        raise InputError(f"{measured.place} is empty. Name another with --column.")
    if np.abs(measured.present).max() > _LARGEST or 0 < np.ptp(measured.present) < _NARROWEST:
        raise InputError(f"{measured.place} is beyond 1e150 in size or below 1e-150 in spread. Change its units.")
    return measured


def is_clock(column: Column) -> bool:
    return column.is_numeric and words_of(column.name) in _CLOCKS


def _judge(column: Column, kind: Kind) -> Objection | None:
    if is_clock(column) and (np.diff(column.numbers) > 0).all():
        return Objection("the time")
    return None if kind is Kind.CODES else judge_measurement(column, kind)


def _numbers(table: Table, column: Column) -> Floats:
    if len(column.strays) and not column.is_numeric:
        raise InputError(
            f"Column {column.name!r} of {table.name} holds text, such as {column.text(column.strays[0])[:60]!r}. "
            "Name a column of numbers with --column."
        )
    return table.measurements([column])[0]


@dataclass(frozen=True, eq=False)
class ColumnModel(TableModel):
    columns: Sequence[str]

    def values_in(self, table: Table) -> Floats:
        return _numbers(table, matching_columns(table, self.columns)[0])

    def assign_table(self, table: Table, ids: Column | None) -> Assignment:
        return self.assignment(self.values_in(table), None if ids is table.find(self.columns[0]) else ids)

    def assignment(self, values: Floats, ids: Column | None) -> Assignment:
        raise NotImplementedError


def assignment_of(
    rows: int, ids: Column | None, values: Mapping[str, Floats], bins: Ints | None = None, notes: Sequence[str] = ()
) -> Assignment:
    return Assignment.of(rows, ids, values, labels=bins, label_name="bin", notes=notes)


def bulk_of(ordered: Floats) -> tuple[float, float]:
    """Limits for a picture: the whole range, unless a few far values would squeeze the rest into a line."""
    trimmed = -(-len(ordered) // 100) if len(ordered) >= 10 else 0
    low, high = ordered[trimmed], ordered[-1 - trimmed]
    if low == high:
        return -np.inf, np.inf
    reach = 2 * (high - low)
    near = ordered[np.searchsorted(ordered, low - reach) : np.searchsorted(ordered, high + reach, side="right")]
    margin = (near[-1] - near[0]) / 20
    first = near[0] - margin if near[0] > ordered[0] else -np.inf
    return first, near[-1] + margin if near[-1] < ordered[-1] else np.inf
