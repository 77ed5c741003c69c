"""SPSS, Stata and SAS files, with their labels, levels, dates and declared missing codes."""

import io
import re

import numpy as np
import polars as pl

from dnml.errors import InputError
from dnml.io.reading import Reading
from dnml.io.spelling import Spelling
from dnml.io.tables.columns import Column
from dnml.io.tables.frames import plain_cells
from dnml.io.tables.table import Table

STATISTICAL = {".sav": "read_sav", ".zsav": "read_sav", ".por": "read_por", ".dta": "read_dta", ".xpt": "read_xport"}
_MONTHS = {"m": 1, "q": 3, "h": 6, "y": 12}


def parse_statistical(name: str, content: bytes, suffix: str, reading: Reading) -> Table:
    try:
        import pyreadstat
    except ImportError:
        raise InputError(f"Reading {name} needs an extra: pip install 'dnml[spss]'") from None
    encoding = {} if suffix == ".por" else {"encoding": reading.encoding}
    try:
        frame, about = getattr(pyreadstat, STATISTICAL[suffix])(io.BytesIO(content), output_format="polars", **encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(f"{name} cannot be read ({error}). Save it again, or as CSV.") from None
    spelling, columns = Spelling(missing=reading.missing), []
    for stored in frame:
        title, labels = stored.name, about.variable_value_labels.get(stored.name, {})
        cells = plain_cells(_dated(stored, about.original_variable_types.get(title) or ""))
        description, level = about.column_names_to_labels.get(title) or "", about.variable_measure.get(title) or ""
        columns.append(Column(title, cells, spelling, labels, description, level))
    return Table(name, columns, ["Took the file's value labels, and its declared missing codes as blanks."])


def _dated(cells: pl.Series, display: str) -> pl.Series:
    """pyreadstat converts the plainest formats of dates. The others come as counts from an epoch."""
    stata = re.match(r"%-?(?:t([cCdwmqhy])|d)", display)
    if not cells.dtype.is_numeric() or not (stata or re.match("MOYR|QYR|WKYR", display)):
        return cells
    steps, unit = cells.cast(pl.Float64).to_numpy(), (stata[1] or "d") if stata else "s"
    blank = ~(np.abs(steps) < 1e15)
    whole, epoch = np.where(blank, 0, steps).astype(np.int64), np.datetime64("1960-01")
    if unit in _MONTHS:
        dates = epoch + _MONTHS[unit] * (whole - 1960 * (unit == "y"))
    elif unit == "w":
        dates = (epoch + 12 * (whole // 52)).astype("M8[D]") + 7 * (whole % 52)
    elif unit == "s":
        dates = np.datetime64("1582-10-14") + whole // 86_400
    else:
        dates = epoch.astype("M8[D]" if unit == "d" else "M8[ms]") + whole
    return pl.Series(cells.name, dates.astype(str)).scatter(np.flatnonzero(blank), None)
