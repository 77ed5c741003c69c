"""The dates that documents carry."""

import polars as pl

from dnml.errors import InputError
from dnml.io.tables.columns import Column

_DATE_PART = r"^(?:[A-Za-z]{3,9},? )??(\d+[-/.]\d+(?:[-/.]\d+)?|\d+[- ][A-Za-z]+[- ]\d+|[A-Za-z]+ (?:\d+,? )?\d{4})"
_SPELLINGS = (
    "%Y-%m-%d", "%Y-%m", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%m-%Y", "%d-%B-%Y", "%d-%B-%y", "%B-%d-%Y",
    "%B-%Y",
)  # fmt: skip
_LEAST_SHARE = 0.8


def dates_in(column: Column) -> pl.Series | None:
    """Null for a cell that is blank or no date; None if the column holds something else. Times are dropped."""
    if column.cells.dtype in (pl.Date, pl.Datetime):
        return column.cells.dt.date()
    if column.is_numeric:
        return None
    cells = column.cells.cast(pl.String).str.strip_chars()
    parts = cells.str.extract(_DATE_PART).str.replace_all(r"[-/., ]+", "-")
    readings = [parts.str.to_date(spelling, strict=False) for spelling in _SPELLINGS]
    # %Y takes two digits too, as a year of the first century.
    readings = [own.set(own.dt.year() < 1000, None) for own in readings]
    best = max(readings, key=pl.Series.count)
    if best.count() <= _LEAST_SHARE * (column.categories.codes >= 0).sum():
        return None
    if any(own.count() == best.count() and not own.equals(best) for own in readings):
        raise InputError(
            f"The dates in column {column.name!r}, such as {cells[int(best.is_not_null().arg_true()[0])]}, could have "
            "the day or the month first. Write them as 2024-12-31."
        )
    return best
