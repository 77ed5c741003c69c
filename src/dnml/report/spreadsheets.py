"""CSV files that a spreadsheet opens as they were meant."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl

from dnml.io.tables.table import unique_names
from dnml.report.assignment import Assignment
from dnml.report.exhibits import ReportTable

_PART_CELLS = 1_000_000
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
        if assignment.group_names:
            # The label -1 takes the last entry.
            known = pl.Series([*map(_inert, assignment.group_names), None])
            columns.append((f"{assignment.label_name}_name", known.gather(assignment.labels)))
    columns += [(name, _column(values)) for name, values in assignment.values.items()]
    if assignment.atypical is not None:
        columns.append(("atypical", pl.Series(assignment.atypical)))
    names = unique_names([_inert(name) for name, _ in columns])
    pl.DataFrame(dict(zip(names, (cells for _, cells in columns), strict=True))).write_csv(
        target, include_header=assignment.first == 1
    )


def _column(values: np.ndarray) -> pl.Series:
    is_read_back = getattr(values, "dtype", None) == np.dtype(object)
    return pl.Series(values.tolist() if is_read_back else values, nan_to_null=True)


def read_assignment(path: Path, has_labels: bool, has_names: bool) -> Iterator[Assignment]:
    """What `write_assignment` wrote, in parts. The values stay text, so that they are written back as they were.

    It raises ValueError or csv.Error if the file has another form.
    """
    with path.open(encoding="utf-8", newline="") as stream:
        header, first = next(lines := csv.reader(stream), []), 1
        while rows := list(islice(lines, 1 + _PART_CELLS // max(1, len(header)))):
            columns = [np.array(cells, object) for _, *cells in zip(header, *rows, strict=True)]
            values = dict(list(zip(header, columns, strict=True))[1 + has_labels + has_names :])
            for cells in values.values():
                cells[cells == ""] = None
            label_name, labels = (header[1], columns[1].astype(np.int64)) if has_labels else ("", None)
            yield Assignment(len(rows), columns[0].tolist(), header[0], labels, label_name, values, first=first)
            first += len(rows)


def _inert(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return "'" + text if re.match(_FORMULA, text) and not re.match(_NUMBER, text) else text
