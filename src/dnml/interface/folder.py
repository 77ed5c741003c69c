"""The folder that `--out` writes."""

import json
import os
from pathlib import Path
from typing import Any

from dnml.errors import InputError
from dnml.interface.archive import list_files, listed_files
from dnml.interface.result import Result, load_result, save_result
from dnml.io.atomic import staged_alone
from dnml.report.exhibits import ReportTable
from dnml.report.selection import Selection
from dnml.report.spreadsheets import write_assignment, write_sheet

OUTPUT_FILES = ("report.html", "assignments.csv", "table.csv", "result.json", "model.dnml")
_PARTIAL = "partial"


def write_folder(result: Result[Any], folder: Path) -> Path:
    """All that `--out` writes, and where. An earlier result is replaced whole or not at all.

    A partial result goes into partial/ if the folder holds a complete one. Whatever is written to `scratch` counts
    as part of the result, and goes when the next one comes.
    """
    from dnml.report.page import figures_of, page_of

    selection = result.selection
    figures = figures_of(selection.all_exhibits)
    sheets = [sheet for sheet in selection.all_exhibits if isinstance(sheet, ReportTable) and sheet.name != "fit"]
    stale: set[str] = set()
    with staged_alone(folder, stale) as scratch:
        earlier, place = _earlier_selection(folder), folder
        if selection.is_partial and earlier and not earlier.is_partial:
            (scratch := scratch / _PARTIAL).mkdir()
            place = folder / _PARTIAL
        else:
            stale |= _files_in(folder, earlier)
        if (partial := _earlier_selection(folder / _PARTIAL)) and partial.is_partial:
            stale |= {f"{_PARTIAL}/{name}" for name in _files_in(folder / _PARTIAL, partial)}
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
        list_files(scratch / "model.dnml", [path for path in scratch.rglob("*") if path.is_file()])
    return place


def require_writable(folder: Path) -> None:
    """Before the work, not after it."""
    if not (nearest := next(path for path in (folder, *folder.absolute().parents) if path.exists())).is_dir():
        raise InputError(f"--out takes a folder, and {folder} is a file or lies under one.")
    for path in (nearest, *(folder / name for name in (*OUTPUT_FILES, "figures", "tables"))):
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"Cannot write to {path}. Any earlier result is unchanged. Choose another folder.")


def _earlier_selection(folder: Path) -> Selection | None:
    try:
        return load_result(folder / "model.dnml").selection
    except InputError:
        return None


def _files_in(folder: Path, selection: Selection | None) -> set[str]:
    """Those of an earlier result. All others are the user's."""
    if not selection:
        return set()
    if listed := listed_files(folder / "model.dnml"):
        return listed
    # Release 0.2.0, and `save`, write no list.
    names = {f"figures/{Path(name).name}.svg" for name in selection.figures}
    names |= {f"tables/{Path(name).name}.csv" for name in selection.tables if name != "fit"}
    return names | {name for name in OUTPUT_FILES if selection.assignment or name != "assignments.csv"}
