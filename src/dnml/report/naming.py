"""The user's names in place of the groups' numbers.

A family writes "cluster 2" in a header, a legend or a caption, or bare numbers under a heading or along an axis called
"cluster". Those are the places that are renamed, so a family needs no code for it.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from dnml.errors import InputError, counted, listing
from dnml.report.exhibits import Cell, Exhibit, Heatmap, ReportTable, Series

MOST_LETTERS = 100


def checked_names(names: Sequence[str], count: int, one: str, many: str) -> list[str]:
    tidy = [" ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", str(name)).split()) for name in names]
    if len(tidy) != count:
        raise InputError(
            f"{counted(len(tidy), 'name was', 'names were')} given for {counted(count, one, many)}. "
            f"Give one for each, from {one} 0 on."
        )
    if not all(0 < len(name) <= MOST_LETTERS for name in tidy):
        raise InputError(f"A name must have 1 to {MOST_LETTERS} characters. Fill in the blank, or shorten the name.")
    if repeated := sorted({name for name in tidy if tidy.count(name) > 1}):
        raise InputError(f"Two {many} cannot share a name: {listing(repeated)}. Make the names differ.")
    return tidy


def named(exhibits: Sequence[Exhibit], noun: str, names: Sequence[str]) -> list[Exhibit]:
    """The first table with a row per group keeps the numbers, as the key to the names."""
    if not names:
        return list(exhibits)
    namer = Namer(noun, names)
    key = next((own for own in exhibits if isinstance(own, ReportTable) and namer.lists_all(own)), None)
    return [namer.keyed(key) if key and own is key else namer.exhibit(own) for own in exhibits]


def speaks_of(exhibit: Exhibit, noun: str, count: int) -> bool:
    """Whether it shows any of the `count` groups by number."""
    (namer := Namer(noun, [""] * count)).exhibit(exhibit)
    return namer.has_named


class Namer:
    def __init__(self, noun: str, names: Sequence[str]) -> None:
        self._noun, self._names, self.has_named = re.escape(noun), names, False

    def exhibit(self, exhibit: Exhibit) -> Exhibit:
        caption = self._phrases(exhibit.caption)
        if isinstance(exhibit, ReportTable):
            return replace(self._table(exhibit), caption=caption)
        if isinstance(exhibit, Heatmap):
            rows, columns = self._ticks(exhibit.y_label, exhibit.rows), self._ticks(exhibit.x_label, exhibit.columns)
            return replace(exhibit, rows=rows, columns=columns, caption=caption)
        series, ticks = list(map(self._series, exhibit.series)), self._ticks(exhibit.x_label, exhibit.x_ticks)
        return replace(exhibit, series=series, x_ticks=ticks, caption=caption)

    def lists_all(self, table: ReportTable) -> bool:
        return self._is_heading(table.header[0]) and [row[0] for row in table.rows] == list(range(len(self._names)))

    def keyed(self, table: ReportTable) -> ReportTable:
        rows: list[list[Cell]] = [[group, *row] for group, row in enumerate(self._table(table).rows)]
        return replace(table, header=[table.header[0], "name", *self._table(table).header[1:]], rows=rows)

    def _table(self, table: ReportTable) -> ReportTable:
        first, *others = table.header
        is_square = self._is_heading(first) and all(map(str.isdecimal, others))
        header = [first, *map(self._number if is_square else self._phrases, others)]
        if all(re.fullmatch(rf"{self._noun} \d+", str(row[0])) for row in table.rows):
            table = replace(table, rows=[[self._phrases(str(row[0])), *row[1:]] for row in table.rows])
        if not (own := {j for j, title in enumerate(table.header) if self._is_heading(title)}):
            return replace(table, header=header)
        rows = [[self._cell(cell) if j in own else cell for j, cell in enumerate(row)] for row in table.rows]
        return replace(table, header=header, rows=rows)

    def _series(self, series: Series) -> Series:
        is_titled = series.name.startswith(f"{series.colour}: ")
        name = self._number(series.name) if is_titled else self._phrases(series.name)
        labels = list(map(self._number, series.labels)) if series.are_groups else series.labels
        return replace(series, name=name, labels=labels)

    def _ticks(self, label: str, ticks: Sequence[str]) -> Sequence[str]:
        return list(map(self._number, ticks)) if self._is_heading(label) else ticks

    def _is_heading(self, text: str) -> bool:
        return bool(re.fullmatch(rf"((from|to|in) )?{self._noun}(:lag)?", text))

    def _cell(self, cell: Cell) -> Cell:
        return cell if cell is None or isinstance(cell, float) else self._number(str(cell))

    def _number(self, text: str) -> str:
        """Of "2", of a topic's title such as "2: card lost", or of a motif's step such as "2:0"."""
        return re.sub(r"^(\d+)(: .*|$|(?=:\d))", self._name, text)

    def _phrases(self, text: str) -> str:
        return re.sub(rf"(?<![\w-]){self._noun} (\d+)\b", self._name, text)

    def _name(self, found: re.Match[str]) -> str:
        if int(found[1]) >= len(self._names):
            return found[0]
        self.has_named = True
        return self._names[int(found[1])]
