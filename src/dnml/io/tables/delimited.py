"""CSV, TSV and their kin."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl

from dnml.errors import InputError, counted
from dnml.io.reading import Reading
from dnml.io.spelling import Spelling, decimal_mark, looks_like_number
from dnml.io.tables.grid import frame_of, table_of
from dnml.io.tables.layout import HEAD_ROWS, TAIL_ROWS, Cells, count_footnotes, find_layout
from dnml.io.tables.table import Table
from dnml.limits import require_cells

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_HEAD_CHARACTERS = 400_000
_CODES = re.compile(r"\d\d?(,\d\d?){2,}")


class _Record(NamedTuple):
    cells: Cells
    end: int
    """Where it ends in the text."""


def parse_delimited(name: str, text: str, reading: Reading) -> Table:
    csv.field_size_limit(2**31 - 1)
    announced = re.match(r'"?sep=(.)"?\W*?\n', text, re.IGNORECASE)
    start = announced.end() if announced else 0
    skipped = _after_lines(text, start, reading.skip_rows or 0)
    separator = reading.separator or (announced[1] if announced else _separator(text, skipped))
    records = _head(text, skipped, separator)
    head = [record.cells for record in records]
    layout = find_layout(head, None if reading.skip_rows is None else 0, reading.header)
    rows = [row for row in head[layout.first :] if any(row)]
    if not rows:
        raise InputError(f"{name} has no rows of data. If its first line is data, add --no-header.")
    width = _width(layout.header, rows)
    body = records[layout.first - 1].end if layout.first else skipped
    frame = _split(name, text, body, separator, width)
    if frame is None:
        frame, footnotes = _parse(name, text, body, separator, width)
    else:
        tail = [[(cell or "").strip() for cell in row] for row in frame.tail(TAIL_ROWS).rows()]
        footnotes = tail[len(tail) - count_footnotes(tail, width, frame.to_series) :]
        frame = frame.head(frame.height - len(footnotes))
    spread = frame[:: max(1, frame.height // 200), :200]
    columns = [[cell.strip() for cell in cells if cell] for cells in spread]
    # Beside 1,3,4 the cell 1,3 lists two options, and says nothing of the decimal mark.
    columns = [cells for cells in columns if not any(map(_CODES.fullmatch, cells))]
    mark, doubtful = (reading.decimal, "") if reading.decimal else decimal_mark(columns, separator)
    spelling = Spelling(mark, reading.missing)
    layout = layout._replace(header=layout.header and layout.header[:width])
    table = table_of(name, frame, layout, footnotes, spelling)
    dialect = [_SEPARATORS.get(separator, repr(separator)) + " between cells"] if separator not in ",\n" else []
    dialect += ["decimal commas"] if spelling.decimal == "," else []
    told = [f"The file has {' and '.join(dialect)}."] if dialect else []
    if doubtful:
        role = "the decimal mark" if mark in doubtful else "a thousands mark"
        told += [f"Took the {doubtful[-4]!r} in {doubtful} as {role}; --decimal overrides this."]
    return replace(table, account=[*told, *table.account], separator=separator)


def _after_lines(text: str, start: int, count: int) -> int:
    for _ in range(min(count, len(text))):
        start = text.find("\n", start) + 1 or len(text)
    return start


def _records(text: str, start: int, separator: str) -> Iterator[_Record]:
    end = start

    def lines() -> Iterator[str]:
        nonlocal end
        while end < len(text):
            first, end = end, _after_lines(text, end, 1)
            yield text[first:end].strip() + "\n" if separator == " " else text[first:end]

    # No line holds a NUL between cells, so with it as the separator a line is one cell.
    for cells in csv.reader(lines(), delimiter=separator.replace("\n", "\0"), skipinitialspace=True):
        yield _Record([cell.strip() for cell in cells], end)


def _head(text: str, start: int, separator: str) -> list[_Record]:
    records = []
    for record in islice(_records(text, start, separator), HEAD_ROWS):
        records.append(record)
        if record.end - start > _HEAD_CHARACTERS and len(records) >= 12:
            break
    return records


def _separator(text: str, start: int) -> str:
    """The one that cuts the most lines into the same number of cells. A newline means one column."""
    shares: dict[str, float] = {}
    for separator in _SEPARATORS:
        if separator == " " and max(shares.values(), default=0) > 0.5:
            break
        if text.find(separator, start, start + _HEAD_CHARACTERS) < 0:
            continue
        rows = [record.cells for record in _head(text, start, separator) if any(record.cells)] or [[]]
        widths = Counter(map(len, rows))
        width = max(widths, key=lambda width: (widths[width], width))
        numeric = all(all(map(looks_like_number, row)) for row in rows[1:]) and len(rows) > 1
        if separator == "," and numeric and len(rows[0]) == 1 and max(widths) == 2:
            return "\n"
        if separator == " " and not numeric and sum(len(row) != width for row in rows) > min(3, len(rows) // 10):
            continue
        if width > 1:
            shares[separator] = widths[width] / len(rows)
    most = max(shares.values(), default=0)
    return next((separator for separator, share in shares.items() if share >= max(most - 0.02, 0.3)), "\n")


def _width(header: Cells | None, rows: Sequence[Cells]) -> int:
    usual = Counter(map(len, rows)).most_common(1)[0][0]
    if header is None:
        return usual
    has_row_names = usual == len(header) + 1 and any(row[-1] for row in rows if len(row) == usual)
    return usual if has_row_names or (usual < len(header) and not any(header[usual:])) else len(header)


def _split(name: str, text: str, start: int, separator: str, width: int) -> pl.DataFrame | None:
    """The cells, if every line is one whole row and quotes only wrap single cells."""
    content, above = text.encode(), text[:start].encode()
    require_cells(name, _count(content, "\n"), width)
    if separator in " \n" or width == 1:
        return None
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    if content.endswith(b"\n\n"):
        content = content.rstrip(b"\n")
    try:
        frame = pl.read_csv(
            content,
            has_header=False,
            separator=separator,
            quote_char=None,
            schema=schema,
            skip_lines=_count(above, "\n"),
        )
    except pl.exceptions.PolarsError:
        return None
    # polars refuses a long line but pads a short one, which then ends in a blank.
    if frame[:, -1].has_nulls() and _count(content, separator) - _count(above, separator) != frame.height * (width - 1):
        return None
    if text.find('"', start) < 0:
        return frame
    frame = frame.select(pl.all().str.replace(r'^\s*"([^"]*)"\s*$', "$1"))
    return None if any(frame.select(pl.all().str.contains('"', literal=True).any()).row(0)) else frame


def _count(content: bytes, character: str) -> int:
    """Several times as fast as `bytes.count`, in blocks that stay in the processor's cache."""
    codes, block = np.frombuffer(content, np.uint8), 1 << 16
    return sum(int(np.count_nonzero(codes[at : at + block] == ord(character))) for at in range(0, len(codes), block))


def _parse(name: str, text: str, start: int, separator: str, width: int) -> tuple[pl.DataFrame, Sequence[Cells]]:
    records = list(_records(text, start, separator))
    tail = [record.cells for record in records[-TAIL_ROWS:]]
    count = count_footnotes(tail, width, lambda j: (cells[j] for cells, _ in records if j < len(cells)))
    footnotes = tail[len(tail) - count :]
    rows: list[Cells] = []
    records = records[: len(records) - len(footnotes)]
    # In one column an empty line is a blank cell, unless the whole file is double-spaced.
    keeps_empty = width == 1 and all(any(r.cells for r in records[first::2]) for first in (0, 1))
    for cells, end in records:
        if keeps_empty and not cells:
            rows.append([""])
        elif len(cells) >= width and not any(cells[width:]):
            rows.append(cells[:width])
        elif any(cells) and not cells[0].startswith("#"):
            line = text.count("\n", 0, start) + 1
            raise InputError(
                f"Line {line:,} of {name} has {counted(len(cells), 'cell')}, but the table has "
                f"{counted(width, 'column')}. Mend that line (look for a stray separator or quote), "
                "or say how the file is laid out with --sep and --skip-rows."
            )
        start = end
    return frame_of(rows, width), footnotes
