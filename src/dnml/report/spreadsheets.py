"""CSV files that a spreadsheet opens as they were meant."""

import csv
import re
from pathlib import Path
from typing import IO

import polars as pl

from dnml.io.tables.table import unique_names
from dnml.report.assignment import Assignment
from dnml.report.exhibits import ReportTable

_FORMULA = r"^\s*[=+\-@\t\r]"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def write_sheet(sheet: ReportTable, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        for row in [sheet.header, *sheet.rows]:
            cells = [_inert(cell) if isinstance(cell, str) else cell if cell == cell else None for cell in row]
            csv.writer(stream, lineterminator="\n").writerow(cells)


def write_assignment(assignment: Assignment, target: Path | IO[bytes]) -> None:
    ids = pl.Series(assignment.ids, dtype=pl.String)
    is_formula = ids.str.contains(_FORMULA) & ~ids.str.contains(_NUMBER)
    columns = [(assignment.id_name, ("'" + ids).zip_with(is_formula, ids))]
    if assignment.labels is not None:
        columns.append((assignment.label_name, pl.Series(assignment.labels)))
    columns += [(name, pl.Series(values, nan_to_null=True)) for name, values in assignment.values.items()]
    if assignment.atypical is not None:
        columns.append(("atypical", pl.Series(assignment.atypical)))
    names = unique_names([_inert(name) for name, _ in columns])
    pl.DataFrame(dict(zip(names, (cells for _, cells in columns), strict=True))).write_csv(
        target, include_header=assignment.first == 1
    )


def _inert(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return "'" + text if re.match(_FORMULA, text) and not re.match(_NUMBER, text) else text
