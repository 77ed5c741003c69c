"""A Selection with its fitted model, and the files that hold them."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from dnml.errors import InputError
from dnml.io.archive import read_archive, write_archive
from dnml.io.atomic import staged
from dnml.records import stored
from dnml.report.assignment import Assignment
from dnml.report.exhibits import Sheet
from dnml.report.selection import Noun, Selection
from dnml.report.spreadsheets import write_assignment, write_sheet
from dnml.search.outcome import Outcome

M = TypeVar("M")

OUTPUT_FILES = ("report.html", "assignments.csv", "table.csv", "result.json", "model.dnml")


@stored("result")
@dataclass(frozen=True, eq=False)
class Result(Generic[M]):
    selection: Selection
    model: M
    """A stored record whose `assign(file, reading, id_name)` gives an Assignment for new data.

    If it was fitted to a table, its `columns` are the names that it needs.
    """
    estimator: str
    """The public class that `dnml.load` returns."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """That class's arguments."""
    by_part: Callable[[], Iterable[Assignment]] | None = None
    """For a table too large to hold, in place of the Selection's assignment. It is not saved."""


def selection_of(outcome: Outcome[Any], family: str, noun: Noun, seed: int, **description: Any) -> Selection:
    """`description` holds further fields of the Selection. Its notes follow the search's own."""
    notes = [*outcome.notes, *description.pop("notes", ())]
    return Selection(
        family, noun, outcome.k, outcome.criterion, outcome.choices, outcome.table, seed, outcome.variants,
        notes=notes, is_partial=outcome.is_partial, resampling=outcome.resampling, **description,
    )  # fmt: skip


def save_result(result: Result[Any], path: Path) -> None:
    selection = result.selection
    if selection.assignment:
        # Rows x groups numbers would dwarf the model, and `dnml assign` gives them again.
        selection = replace(selection, assignment=replace(selection.assignment, values={}))
    write_archive(path, selection.family, replace(result, selection=selection, by_part=None))


def load_result(path: Path) -> Result[Any]:
    result = read_archive(path)
    if not isinstance(result, Result):
        raise InputError(f"{path} is not a saved dnml model. Name a model.dnml file.")
    return result


def write_folder(result: Result[Any], folder: Path) -> Path:
    """All that `--out` writes, and where. An earlier result stays whole unless every file could be written.

    A partial result goes into partial/ if the folder holds a complete one.
    """
    from dnml.report.page import figures_of, page_of

    selection = result.selection
    figures = figures_of(selection.all_exhibits)
    sheets = [sheet for sheet in selection.all_exhibits if isinstance(sheet, Sheet) and sheet.name != "fit"]
    earlier = _earlier_selection(folder)
    if selection.is_partial and earlier and not earlier.is_partial:
        folder = folder / "partial"
        earlier = _earlier_selection(folder)
    with staged(folder) as scratch:
        (scratch / "report.html").write_text(page_of(selection, figures), "utf-8")
        (scratch / "result.json").write_text(json.dumps(selection.to_dict(), allow_nan=False), "utf-8")
        write_sheet(selection.fit_table, scratch / "table.csv")
        if selection.assignment:
            write_assignment(selection.assignment, scratch / "assignments.csv")
        elif result.by_part:
            with (scratch / "assignments.csv").open("wb") as stream:
                for part in result.by_part():
                    write_assignment(part, stream)
        save_result(result, scratch / "model.dnml")
        (scratch / "figures").mkdir()
        (scratch / "tables").mkdir()
        for name, svg in figures.items():
            (scratch / "figures" / f"{name}.svg").write_text(svg, "utf-8")
        for sheet in sheets:
            write_sheet(sheet, scratch / "tables" / f"{sheet.name}.csv")
    # What only the earlier run wrote must not be left to pass for part of this one.
    for name in (
        _files_of(earlier or selection) - _files_of(selection) - ({"assignments.csv"} if result.by_part else set())
    ):
        (folder / name).unlink(missing_ok=True)
    return folder


def _earlier_selection(folder: Path) -> Selection | None:
    try:
        return load_result(folder / "model.dnml").selection
    except InputError:
        return None


def _files_of(selection: Selection) -> set[str]:
    names = {f"figures/{Path(name).name}.svg" for name in selection.figures}
    names |= {f"tables/{Path(name).name}.csv" for name in selection.tables if name != "fit"}
    return names | ({"assignments.csv"} if selection.assignment else set())
