"""The folder that `--out` writes."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from dnml.errors import InputError
from dnml.interface.result import Result, load_result, save_result
from dnml.io.atomic import staged
from dnml.report.exhibits import ReportTable
from dnml.report.selection import Selection
from dnml.report.spreadsheets import write_assignment, write_sheet

OUTPUT_FILES = ("report.html", "assignments.csv", "table.csv", "result.json", "model.dnml")


def write_folder(result: Result[Any], folder: Path) -> Path:
    """All that `--out` writes, and where. An earlier result stays whole unless every file could be written.

    A partial result goes into partial/ if the folder holds a complete one.
    """
    from dnml.report.page import figures_of, page_of

    selection = result.selection
    figures = figures_of(selection.all_exhibits)
    sheets = [sheet for sheet in selection.all_exhibits if isinstance(sheet, ReportTable) and sheet.name != "fit"]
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
        for name, write in (result.files or {}).items():
            write(scratch / name)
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
    if not selection.is_partial:
        _remove_partial(folder / "partial")
    return folder


def _remove_partial(folder: Path) -> None:
    """Only the files that a partial run wrote, and then the folders that this leaves empty."""
    if (stale := _earlier_selection(folder)) and stale.is_partial:
        for name in {*_files_of(stale), *OUTPUT_FILES}:
            (folder / name).unlink(missing_ok=True)
        for emptied in (folder / "figures", folder / "tables", folder):
            with suppress(OSError):
                emptied.rmdir()


def _earlier_selection(folder: Path) -> Selection | None:
    try:
        return load_result(folder / "model.dnml").selection
    except InputError:
        return None


def _files_of(selection: Selection) -> set[str]:
    names = {f"figures/{Path(name).name}.svg" for name in selection.figures}
    names |= {f"tables/{Path(name).name}.csv" for name in selection.tables if name != "fit"}
    return names | ({"assignments.csv"} if selection.assignment else set())
