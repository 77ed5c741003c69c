"""A Summary for a person at a terminal."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from dnml.report.exhibits import ReportTable, cell_text, shortened
from dnml.report.summary import Summary

MOST_ROWS = 40
_SHORT_TITLES = {
    "log_likelihood": "log-lik", "parameters": "params", "smallest_group": "smallest", "starts_at_best": "at best",
}  # fmt: skip


def show(selection: Summary, console: Console) -> None:
    say(console, selection.reading, "dim")
    console.print()
    say(console, [selection.verdict], "bold")
    say(console, filter(None, [selection.grounds, selection.agreement]))
    say(console, (f"Note: {note}" for note in selection.notes), "yellow")
    for exhibit in selection.all_exhibits:
        if isinstance(exhibit, ReportTable) and exhibit.in_terminal and exhibit.rows:
            show_sheet(exhibit, console)


def as_text(selection: Summary) -> str:
    show(selection, Console(file=(text := io.StringIO()), width=110, force_jupyter=False, color_system=None))
    return text.getvalue().rstrip()


def say(console: Console, lines: Iterable[str], style: str = "") -> None:
    for line in lines:
        console.print(Text(_printable(line), style), soft_wrap=True)


def show_sheet(sheet: ReportTable, console: Console) -> None:
    """A table too wide for the screen continues below, so that no number is cut."""
    first = max(0, min((sheet.marked_row or 0) - MOST_ROWS // 2, len(sheet.rows) - MOST_ROWS))
    rows = sheet.rows[first : first + MOST_ROWS]
    header = [_SHORT_TITLES.get(title, title) if sheet.name == "fit" else title for title in sheet.header]
    columns = []
    for title, cells in zip(header, zip(*rows, strict=True), strict=True):
        texts = [title, *(cell_text(cell, sheet.number_format) for cell in cells)]
        texts = [shortened(_printable(text), max(30, console.width - 30)) for text in texts]
        width, is_text = max(map(cell_len, texts)), any(isinstance(cell, str) for cell in cells)
        columns.append([set_cell_size(t, width) if is_text else " " * (width - cell_len(t)) + t for t in texts])
    console.print()
    say(console, [sheet.title], "bold")
    for number, part in enumerate(_parts(columns, console.width - 2)):
        if number:
            console.print()
        for index, line in enumerate(zip(*part, strict=True), start=first - 1):
            is_marked = index == sheet.marked_row and index >= first
            style = "bold green" if is_marked else "dim" if index < first else ""
            say(console, [("> " if is_marked else "  ") + "  ".join(line).rstrip()], style)
    if len(sheet.rows) > len(rows):
        say(console, [f"  ({len(rows)} of {len(sheet.rows):,} rows; --out writes them all)"], "dim")


def _parts(columns: Sequence[list[str]], room: int) -> Iterator[list[list[str]]]:
    part = [columns[0]]
    for column in columns[1:]:
        if len(part) > 1 and sum(cell_len(c[0]) + 2 for c in part) + cell_len(column[0]) > room:
            yield part
            part = [columns[0]]
        part.append(column)
    yield part


def _printable(text: str) -> str:
    """A cell must not be able to move the cursor."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
