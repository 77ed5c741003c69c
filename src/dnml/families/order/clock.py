"""Checks that the rows of a series are evenly spaced in time, where the table says when they were taken."""

import numpy as np
import polars as pl

from dnml.arrays import Floats
from dnml.errors import counted
from dnml.interface.one_column import Measured, is_clock
from dnml.io.tables.columns import Column
from dnml.io.tables.kinds import Kind, kind_of

_SKIP = 1.5
"""Months differ in length, so a step must be this many usual ones to count as skipping."""


def clock_notes(measured: Measured) -> list[str]:
    others = (column for column in measured.chosen.table.columns if column.name != measured.name)
    for column in others:
        times = _times(column)
        # A clock that repeats, such as the month of the year, says nothing about spacing.
        if times is None or np.isnan(times).any() or len(np.unique(times)) < 0.9 * len(times):
            continue
        steps = np.diff(times)
        if (steps < 0).any():
            return [
                f"The rows are not in rising order of {column.name}, but were taken as they stand. Sort them first."
            ]
        if len(odd := np.flatnonzero((steps > _SKIP * np.median(steps)) | (steps == 0))):
            return [
                f"{column.name} skips or repeats at {counted(len(odd), 'place')}, first after {column.text(odd[0])}. "
                "The rows were taken as evenly spaced. To mark a gap, add a row with a blank value."
            ]
    return []


def _times(column: Column) -> Floats | None:
    if is_clock(column):
        return column.numbers
    if column.is_numeric or kind_of(column) is not Kind.DATE:
        return None
    # Only dates with the year first are free of doubt.
    words = column.cells.str.strip_chars().str.replace(r"^(\d{4}-\d\d)$", "${1}-01")
    try:
        dates = words.str.to_datetime(strict=False, time_zone="UTC") if words.str.contains(r"^\d{4}").all() else None
    except pl.exceptions.PolarsError:
        return None
    return None if dates is None else dates.dt.epoch("us").cast(pl.Float64).to_numpy()
