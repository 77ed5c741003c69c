"""From a grid of text cells under a header to a table. Text files and workbooks end here alike."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from dnml.arrays import Flags
from dnml.errors import InputError, counted
from dnml.io.spelling import Spelling
from dnml.io.tables.columns import Column
from dnml.io.tables.kinds import identifier
from dnml.io.tables.layout import Cells, Layout
from dnml.io.tables.table import Table, unique_names


def frame_of(rows: Sequence[Cells], width: int) -> pl.DataFrame:
    columns = zip(*rows, strict=True) if rows else [()] * width
    return pl.DataFrame([pl.Series(str(j), cells, pl.String) for j, cells in enumerate(columns)])


def table_of(name: str, frame: pl.DataFrame, layout: Layout, footnotes: Sequence[Cells], spelling: Spelling) -> Table:
    given = list(layout.header or [])
    given = [""] * (frame.width - len(given)) + given
    account = _skipped(layout, footnotes)
    wording = dict(zip(given, layout.wording, strict=False))
    if layout.header and (repeats := _rows_equal(frame, given)).any():
        frame = frame.filter(~repeats)
        account.append(f"Skipped {counted(int(repeats.sum()), 'repeat')} of the header.")
    empty = _rows_equal(frame, [""] * frame.width)
    if empty.all():
        raise InputError(f"{name} has no rows of data. If its first line is data, add --no-header.")
    table = _named(name, frame, given, spelling)
    if empty.any():
        # Without IDs a row's place is all that names it, so an empty row inside the data keeps its place.
        full = _named(name, frame.filter(~empty), given, spelling)
        leading = np.logical_and.accumulate(empty)
        dropped = empty if identifier(full) else leading
        table = _named(name, frame.filter(~dropped), given, spelling)
        if dropped.any():
            account.append(f"Skipped {counted(int(dropped.sum()), 'empty row')}.")
    columns = [replace(c, description=wording[c.name]) if c.name in wording else c for c in table.columns]
    return Table(name, columns, account)


def _named(name: str, frame: pl.DataFrame, given: Cells, spelling: Spelling) -> Table:
    kept = [
        (title, cells)
        for title, cells in zip(given, frame, strict=True)
        if title or (cells.str.strip_chars() != "").any()
    ]
    names = unique_names([title for title, _ in kept])
    return Table(name, [Column(title, cells, spelling) for title, (_, cells) in zip(names, kept, strict=True)])


def _rows_equal(frame: pl.DataFrame, wanted: Cells) -> Flags:
    rows = np.arange(frame.height)
    for index, (cells, word) in enumerate(zip(frame, wanted, strict=True)):
        if not len(rows):
            break
        rows = rows[((cells.gather(rows) if index else cells).str.strip_chars().fill_null("") == word).to_numpy()]
    equal = np.zeros(frame.height, bool)
    equal[rows] = True
    return equal


def _skipped(layout: Layout, footnotes: Sequence[Cells]) -> list[str]:
    account = []
    if layout.titles:
        account.append(f"Skipped {counted(layout.titles, 'line')} above the table; --skip-rows sets this.")
    if layout.header is None:
        account.append("The first row looks like data, so the columns are numbered; --header overrides this.")
    elif under := layout.first - layout.titles - 1:
        account.append(f"Skipped {counted(under, 'line')} of units or descriptions under the header.")
    if remarks := [next(filter(None, row)) for row in footnotes if any(row)]:
        account.append(f"Skipped {counted(len(remarks), 'line')} below the table, from {remarks[0][:40]!r}.")
    return account
