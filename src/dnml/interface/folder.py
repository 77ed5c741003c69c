"""The folder that `--out` writes."""

import json
import os
from pathlib import Path
from typing import Any

from dnml.errors import InputError
from dnml.interface.archive import list_files, listed_files
from dnml.interface.carrying import carried_over, is_rewriting
from dnml.interface.result import Result, load_result, save_result
from dnml.io.atomic import staged_alone
from dnml.report.bibtex import bibtex_of
from dnml.report.exhibits import ReportTable
from dnml.report.latex import latex_of
from dnml.report.paging import file_of
from dnml.report.relabelling import as_shown
from dnml.report.selection import Selection
from dnml.report.spreadsheets import write_assignment, write_sheet

_ALWAYS_WRITTEN = ("report.html", "assignments.csv", "table.csv", "result.json", "model.dnml")
OUTPUT_FILES = (*_ALWAYS_WRITTEN, "methods.txt", "references.bib")
_PARTIAL = "partial"


def write_folder(result: Result[Any], folder: Path) -> Path:
    """All that `--out` writes, and where. An earlier result is replaced whole or not at all.

    A partial result goes into partial/ if the folder holds a complete one. Whatever is written to `scratch` counts
    as part of the result, and goes when the next one comes. A loaded model keeps what its own folder holds beside it.
    """
    from dnml.report.page import figures_of, page_of

    selection = result.selection
    figures = figures_of(exhibits := selection.all_exhibits)
    texts = {
        "report.html": page_of(selection, figures),
        "result.json": json.dumps(selection.to_dict(), allow_nan=False),
        "methods.txt": _methods_of(selection),
        "references.bib": bibtex_of(selection.references),
        **{f"figures/{Path(name).name}.svg": svg for name, svg in figures.items()},
    }
    stale: set[str] = set()
    with staged_alone(folder, stale) as scratch:
        earlier, place = _earlier_selection(folder), folder
        if selection.is_partial and earlier and not earlier.is_partial:
            (scratch := scratch / _PARTIAL).mkdir()
            place = folder / _PARTIAL
        else:
            stale |= _files_in(folder, earlier)
        if earlier and is_rewriting(result, earlier):
            further = [name for name in stale if "/" not in name and name not in OUTPUT_FILES]
            result = carried_over(result, earlier, folder, further)
        elif (partial := _earlier_selection(folder / _PARTIAL)) and partial.is_partial:
            stale |= {f"{_PARTIAL}/{name}" for name in _files_in(folder / _PARTIAL, partial)}
        (scratch / "figures").mkdir()
        (scratch / "tables").mkdir()
        for sheet in (own for own in exhibits if isinstance(own, ReportTable)):
            write_sheet(sheet, scratch / file_of(sheet))
            texts[f"tables/{Path(sheet.name).name}.tex"] = latex_of(sheet)
        for name, text in texts.items():
            (scratch / name).write_text(text, "utf-8", errors="replace", newline="\n")
        if result.by_part or selection.assignment:
            with (scratch / "assignments.csv").open("wb") as stream:
                for part in result.by_part() if result.by_part else filter(None, [selection.assignment]):
                    write_assignment(as_shown(selection, part), stream)
        for name, write in (result.files or {}).items():
            write(scratch / name)
        save_result(result, scratch / "model.dnml")
        list_files(scratch / "model.dnml", [path for path in scratch.rglob("*") if path.is_file()])
    return place


def require_writable(folder: Path) -> None:
    """Before the work, not after it."""
    if not (nearest := next(path for path in (folder, *folder.absolute().parents) if path.exists())).is_dir():
        raise InputError(f"--out takes a folder, and {folder} is a file or lies under one.")
    for path in (nearest, *(folder / name for name in (*OUTPUT_FILES, "figures", "tables"))):
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"Cannot write to {path}. Any earlier result is unchanged. Choose another folder.")


def _methods_of(selection: Selection) -> str:
    parts = [selection.methods_paragraph, "\n".join(selection.references)]
    if run := selection.run:
        parts.append("\n".join(["To repeat it:", *selection.commands]))
        if run.checksums:
            parts.append("\n".join(["The SHA-256 of the input:", *map("  ".join, run.checksums)]))
    return "\n\n".join(filter(None, parts)) + "\n"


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
    return names | {name for name in _ALWAYS_WRITTEN if selection.assignment or name != "assignments.csv"}
