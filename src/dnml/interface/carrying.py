"""What a folder holds of a fit and its saved model does not: the rows' probabilities, and further files."""

import csv
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dnml.errors import InputError
from dnml.interface.result import Result
from dnml.report.assignment import Assignment
from dnml.report.relabelling import as_fitted
from dnml.report.selection import Selection
from dnml.report.spreadsheets import read_assignment


def is_rewriting(result: Result[Any], earlier: Selection | None) -> bool:
    """Whether the result came from a file, and `earlier` is the same fit."""
    own = result.selection
    if not earlier or result.by_part or result.files or (own.assignment and own.assignment.values):
        return False
    first, second = (replace(each, level=None, namings=()).to_dict() for each in (own, earlier))
    return first == second


def carried_over(result: Result[Any], earlier: Selection, folder: Path, further: Iterable[str]) -> Result[Any]:
    files = {name: partial(_copy, folder / name) for name in further if (folder / name).is_file()}
    path = folder / "assignments.csv"
    has_rows = path.is_file() and (earlier.assignment or earlier.can_be_named)
    return replace(result, files=files, by_part=partial(_rows_in, path, earlier) if has_rows else None)


def _copy(source: Path, target: Path) -> None:
    shutil.copyfile(source, target)


def _rows_in(path: Path, earlier: Selection) -> Iterator[Assignment]:
    """A table too large to hold left no rows in its model, and so cannot be checked."""
    known, rows = earlier.assignment, 0
    has_labels = not known or known.labels is not None
    try:
        for shown in read_assignment(path, has_labels, has_labels and bool(earlier.names)):
            part = as_fitted(earlier, replace(shown, label_name=earlier.group_noun))
            if known and not _agrees(part, known):
                raise ValueError
            rows += part.rows
            yield part
        if known and rows != known.rows:
            raise ValueError
    except (ValueError, IndexError, csv.Error):
        raise InputError(
            f"{path} has changed since dnml wrote it, perhaps in a spreadsheet, and it alone holds the rows' "
            "probabilities or scores. Nothing was written. Move it away to go on without them, or fit again."
        ) from None


def _agrees(part: Assignment, known: Assignment) -> bool:
    own = slice(part.first - 1, part.first - 1 + part.rows)
    ids = map(str, range(1, known.rows + 1)[own]) if known.names is None else known.names[own]
    has_ids = all(read in (name, f"'{name}") for read, name in zip(part.ids, ids, strict=True))
    return has_ids and (known.labels is None or np.array_equal(np.asarray(part.labels), known.labels[own]))
