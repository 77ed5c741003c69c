"""What the analyses of rows in time order share: the clock, if the table has one, and the sequences."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import polars as pl

from dnml.arrays import Flags, Floats, Ints
from dnml.errors import InputError, counted
from dnml.io.tables.choosing import Objection, judge_measurement
from dnml.io.tables.columns import Column
from dnml.io.tables.kinds import Kind, kind_of, words_of
from dnml.io.tables.shapes import is_time
from dnml.io.tables.table import Table

_SKIP = 1.5
"""Months differ in length, so a step must be this many usual ones to count as skipping."""
_DAY, _YEAR = 86_400e6, 365.2425
_CYCLES = {"month", "mon", "quarter", "qtr", "season", "weekday", "day", "week", "hour", "minute"}
_DATE_FORMATS = ("%b %d %Y", "%b %d, %Y", "%d %b %Y", "%d-%b-%Y", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y")


class Timeline(NamedTuple):
    rows: Ints
    """Those of the table, sequence by sequence, and each sequence in time order."""
    is_first: Flags
    """For each of `rows`, whether it opens a sequence."""
    names: Sequence[str]
    """Of the sequences."""
    clock: Column | None
    notes: Sequence[str]
    times: Floats | None = None
    """By row of the table, if the clock could be read. Dates are in microseconds."""

    @property
    def sequences(self) -> Ints:
        return np.cumsum(self.is_first) - 1

    def in_table_order(self, values: np.ndarray) -> np.ndarray:
        restored = np.empty_like(values)
        restored[self.rows] = values
        return restored

    def when(self, row: int) -> str:
        return self.clock.text(row) if self.clock else f"row {row + 1:,}"

    def steps(self) -> Ints:
        """For each of `rows`, its place on a common count. A sequence that begins later begins further on."""
        firsts, starts = np.flatnonzero(self.is_first), np.zeros(len(self.names), np.int64)
        if self.times is not None and len(firsts) > 1:
            starts = np.searchsorted(np.unique(self.times), self.times[self.rows[firsts]])
        return np.arange(len(self.rows)) + (starts - firsts)[self.sequences]

    def axis(self) -> tuple[Floats, str]:
        """For a plot of one series: where each row lies, and the name of that scale."""
        if self.clock and self.times is not None and (np.diff(self.times) > 0).all():
            if kind_of(self.clock) is not Kind.DATE or self.clock.is_numeric:
                return self.times, self.clock.name
            days = (self.times - self.times[0]) / _DAY
            if days[-1] > 3 * _YEAR:
                return 1970 + self.times / _DAY / _YEAR, "year"
            unit, scale = ("days", 1) if days[-1] > 3 else ("hours", 24)
            return days * scale, f"{unit} since {self.clock.text(0)}"
        return np.arange(1.0, len(self.rows) + 1), "row"


def timeline_of(table: Table, sequence: str | None = None, measured: Collection[str] = ()) -> Timeline:
    """One series stays as it stands. Several are each put in the order of the clock. `measured` are no clocks."""
    key = table.column(sequence) if sequence else None
    codes = _sequence_codes(table, key) if key else np.zeros(table.rows, np.int64)
    rows = np.argsort(codes, kind="stable")
    is_first = np.diff(codes[rows], prepend=-1) > 0
    names = key.take(rows[is_first]).texts() if key else [""]
    clocks = [c for c in table.columns if c is not key and c.name not in measured and not table.is_array and is_time(c)]
    for clock in clocks:
        if (times := _times(clock)) is None or np.isnan(times).any():
            continue
        by_time = np.lexsort((times, codes))
        # A clock that goes round, or that another one divides, such as the year beside the month, gives no order.
        is_partial = len(clocks) > 1 or (clock.is_numeric and _goes_round(clock, times[rows], is_first))
        if is_partial and np.mean(np.diff(times[by_time])[~is_first[1:]] == 0) > 0.1:
            continue
        notes = []
        if key and (by_time != rows).any():
            rows, notes = by_time, [f"The rows of each {key.name} were put in the order of {clock.name}."]
        return Timeline(rows, is_first, names, clock, notes + _spacing_notes(clock, times, rows, is_first), times)
    return Timeline(rows, is_first, names, next((clock for clock in clocks if not clock.is_numeric), None), [])


def judge_signal(column: Column, kind: Kind) -> Objection | None:
    """Measurements, counts and categories all suit."""
    if is_time(column):
        return Objection("the time")
    return None if kind in (Kind.WORDS, Kind.CODES) else judge_measurement(column, kind)


def _sequence_codes(table: Table, key: Column) -> Ints:
    names = np.array(key.texts())
    if len(blank := np.flatnonzero(names == "")):
        raise InputError(
            f"Column {key.name!r} of {table.name} is blank in row {blank[0] + 1:,}. Name the sequence in every row."
        )
    _, first, codes = np.unique(names, return_index=True, return_inverse=True)
    if len(first) == table.rows > 1:
        raise InputError(
            f"Every row of {table.name} has its own {key.name!r}, so no sequence has a second step. "
            "Give a row for each sequence and time."
        )
    return first[codes]


def _goes_round(clock: Column, times: Floats, is_first: Flags) -> bool:
    return words_of(clock.name) in _CYCLES and bool((np.diff(times)[~is_first[1:]] < 0).any())


def _spacing_notes(clock: Column, times: Floats, rows: Ints, is_first: Flags) -> list[str]:
    steps, before = np.diff(times[rows])[~is_first[1:]], rows[:-1][~is_first[1:]]
    if (steps < 0).any() and (steps <= 0).all():
        return [
            f"{clock.name} runs backwards: the newest row comes first. The rows were taken as they stand, so before "
            "and after are swapped. Sort them, oldest first."
        ]
    if len(back := before[steps < 0]):
        return [
            f"The rows are not in rising order of {clock.name}, which runs backwards after {clock.text(back[0])}. "
            "They were taken as they stand. Sort them first, unless it goes round, as the time of day does."
        ]
    if len(same := before[steps == 0]):
        return [
            f"{clock.name} repeats at {counted(len(same), 'place')}, first at {clock.text(same[0])}. "
            "Each row was taken as a step of its own. Keep one row for each time."
        ]
    if len(steps) and len(odd := before[steps > _SKIP * np.median(steps)]):
        return [
            f"{clock.name} skips at {counted(len(odd), 'place')}, first after {clock.text(odd[0])}. "
            "The rows were taken as evenly spaced. To mark a gap, add a row with a blank value."
        ]
    return []


def _times(column: Column) -> Floats | None:
    if column.is_numeric:
        return column.numbers
    words = column.cells.cast(pl.String).str.strip_chars()
    if kind_of(column) is not Kind.DATE:
        is_numbered = words.str.replace(r"\d+$", "").n_unique() == 1
        return words.str.extract(r"(\d+)$").cast(pl.Float64).to_numpy() if is_numbered else None
    words = words.str.replace(r"^(\d{4}-\d\d)$", "${1}-01")
    readings = []
    for form in [None] if words.str.contains(r"^\d{4}").all() else _DATE_FORMATS:
        with suppress(pl.exceptions.PolarsError):
            readings.append(words.str.to_datetime(form, time_zone="UTC").dt.epoch("us").cast(pl.Float64).to_numpy())
    # Where day and month could be either way round, the reading that runs backwards least is meant.
    return min(readings, key=lambda times: ((np.diff(times) < 0).sum(), np.abs(np.diff(times)).std()), default=None)
