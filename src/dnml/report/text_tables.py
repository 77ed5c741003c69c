"""A table as lines of text."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size

from dnml.errors import counted
from dnml.report.exhibits import Cell, ReportTable, cell_text, shortened

Line = tuple[str, str]
"""Its text and its style."""
MOST_ROWS = 40
_SHORT_TITLES = {
    "log_likelihood": "log-lik", "parameters": "params", "smallest_group": "smallest", "starts_at_best": "at best",
}  # fmt: skip
_GAP, _NARROWEST = 2, 14


def printable(text: str) -> str:
    """A cell must not be able to move the cursor."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def whole_table(table: ReportTable, width: int) -> list[Line]:
    """One that is too wide for the screen continues below, so that no number is cut."""
    first, rows = _window(table, MOST_ROWS)
    header = [_SHORT_TITLES.get(title, title) if table.name == "fit" else title for title in table.header]
    columns = []
    for title, cells in zip(header, zip(*rows, strict=True), strict=True):
        texts = [shortened(text, max(30, width - 30)) for text in _texts(table, [title, *cells])]
        columns.append([_padded(text, max(map(cell_len, texts)), _is_text(cells)) for text in texts])
    lines = [(printable(table.title), "bold")]
    for number, part in enumerate(_parts(columns, width - _GAP)):
        titles, *body = zip(*part, strict=True)
        lines += [("", "")] * bool(number) + [(_line(titles)[0], "dim")]
        lines += [_line(cells, place == table.marked_row) for place, cells in enumerate(body, first)]
    cut = f"  ({len(rows)} of {len(table.rows):,} rows; --out writes them all)"
    return lines + [(cut, "dim")] * (len(table.rows) > len(rows))


def short_table(table: ReportTable, width: int, most_rows: int) -> list[Line]:
    """Headings wrap and long texts are cut. The last columns go if there is still no room."""
    first, rows = _window(table, most_rows + (len(table.rows) == most_rows + 1))
    cells, titles = list(zip(*rows, strict=True)), _texts(table, table.header)
    columns, are_text = [_texts(table, own) for own in cells], list(map(_is_text, cells))
    widths = _widths(titles, columns, are_text, width)
    headings = [_folded(title, room, 2) for title, room in zip(titles, widths, strict=False)]
    lines = [(_cut(printable(table.title), width), "bold")]
    for heading in reversed(list(zip_longest(*(own[::-1] for own in headings), fillvalue=""))):
        lines.append((_line(list(map(_padded, heading, widths, are_text)))[0], "dim"))
    for place, row in enumerate(zip(*columns, strict=True), first):
        folded = (
            _folded(text, room, max(1, min(3, most_rows // len(rows)))) for text, room in zip(row, widths, strict=False)
        )
        for depth, texts in enumerate(zip_longest(*folded, fillvalue="")):
            lines.append(_line(list(map(_padded, texts, widths, are_text)), place == table.marked_row and not depth))
    left = {"more row": len(table.rows) - len(rows), "more column": len(titles) - len(widths)}
    cut = " and ".join(counted(count, noun) for noun, count in left.items() if count)
    return lines + [(f"  ({cut})", "dim")] * bool(cut)


def _widths(titles: list[str], columns: list[list[str]], are_text: list[bool], width: int) -> list[int]:
    """Of the columns that fit."""
    needed = [max(1, *map(cell_len, column)) for column in columns]
    widths = [max(own, cell_len(title)) for own, title in zip(needed, titles, strict=True)]
    if sum(widths) + _GAP * len(widths) <= width:
        return widths
    words = [min(_NARROWEST, max(map(cell_len, title.split(" ")))) for title in titles]
    widths = [
        max(own, word, min(_NARROWEST, cell_len(t) // 2 + 1))
        for own, word, t in zip(needed, words, titles, strict=True)
    ]
    least = [min(own, _NARROWEST) if is_text else own for own, is_text in zip(widths, are_text, strict=True)]
    count = max(1, sum(sum(least[:end]) + _GAP * end <= width for end in range(1, min(len(least), width) + 1)))
    widths = [min(own, width) for own in widths[:count]]
    while sum(widths) + _GAP * count > width and (loose := [j for j in range(count) if widths[j] > least[j]]):
        widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def _folded(text: str, room: int, lines: int) -> list[str]:
    if cell_len(text) <= room or lines == 1 or " " not in text:
        return [_cut(text, room)]
    *first, last = textwrap.wrap(text, room, break_on_hyphens=False)[: lines + 1] or [""]
    return [_cut(own, room) for own in ([*first, last] if len(first) < lines else [*first[:-1], f"{first[-1]} {last}"])]


def _cut(text: str, room: int) -> str:
    text = shortened(text, room)
    return text if cell_len(text) <= room else set_cell_size(text, room - 1) + "\u2026"


def _window(table: ReportTable, most: int) -> tuple[int, Sequence[Sequence[Cell]]]:
    """The rows around the marked one, and the place of the first."""
    first = max(0, min((table.marked_row or 0) - most // 2, len(table.rows) - most))
    return first, table.rows[first : first + most]


def _texts(table: ReportTable, cells: Sequence[Cell]) -> list[str]:
    return [printable(cell_text(cell, table.number_format)) for cell in cells]


def _is_text(cells: Sequence[Cell]) -> bool:
    return any(isinstance(cell, str) for cell in cells)


def _padded(text: str, width: int, is_text: bool) -> str:
    return set_cell_size(text, width) if is_text else " " * (width - cell_len(text)) + text


def _line(cells: Sequence[str], is_marked: bool = False) -> Line:
    return (("> " if is_marked else "  ") + (" " * _GAP).join(cells)).rstrip(), "bold green" * is_marked


def _parts(columns: Sequence[list[str]], room: int) -> Iterator[list[list[str]]]:
    part = [columns[0]]
    for column in columns[1:]:
        if len(part) > 1 and sum(cell_len(c[0]) + _GAP for c in part) + cell_len(column[0]) > room:
            yield part
            part = [columns[0]]
        part.append(column)
    yield part
