"""Named columns of equal length, with an account of where they came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.errors import InputError, counted, unknown
from dnml.io.spelling import fold
from dnml.io.tables.columns import Column


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    """For messages: the file's name, or "X"."""
    columns: Sequence[Column]
    account: Sequence[str] = field(default_factory=list)
    """A sentence on how much was read, and then the `remarks`."""
    is_array: bool = False
    """A bare array: its columns were chosen by whoever built it, and their names mean nothing."""
    separator: str = ""
    """Between the cells of a text file."""

    @property
    def rows(self) -> int:
        return len(self.columns[0].cells)

    @property
    def remarks(self) -> Sequence[str]:
        """What was guessed or skipped in reading."""
        return self.account[1:]

    def find(self, name: str) -> Column | None:
        """By its exact name or, failing that, whatever its letter case and spacing."""
        return self._by_name.get(name) or self._by_folded_name.get(fold(name))

    def column(self, name: str) -> Column:
        if column := self.find(name):
            return column
        raise unknown(f"column in {self.name} named", name, self._by_name)

    def measurements(self, columns: Sequence[Column]) -> Floats:
        """(columns, rows) numbers, NaN for a blank. Any other text is an error that names the cell."""
        for column in columns:
            if len(column.strays):
                row, others = column.strays[0], len(column.strays) - 1
                more = f" (and {counted(others, 'more cell')} like it)" if others else ""
                raise InputError(
                    f"Column {column.name!r} of {self.name} has {column.text(row)[:60]!r} in row {row + 1:,}{more}, "
                    "which is not a finite number. Correct it, or leave the column out. "
                    "--missing declares such a value, and --ignore leaves a column out."
                )
        return np.array([column.numbers for column in columns]).reshape(len(columns), self.rows)

    def take(self, rows: Ints) -> "Table":
        return replace(self, columns=[column.take(rows) for column in self.columns])

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _by_folded_name(self) -> dict[str, Column]:
        return {fold(column.name): column for column in reversed(self.columns)}


class Recalled(str):
    """Columns that were named for another table, and that this one need not have."""


def named_columns(table: Table, names: Iterable[str]) -> list[Column]:
    """Each entry is a name, a run of columns such as q1:q9, or several of these with commas between."""
    found: list[Column] = []
    for entry in names:
        for name in [entry] if table.find(entry) else filter(str.strip, entry.split(",")):
            ends = [table.find(end) for end in name.split(":")]
            if not table.find(name) and len(ends) == 2 and all(ends):
                first, last = sorted(table.columns.index(end) for end in ends)
                found += table.columns[first : last + 1]
            elif table.find(name) or not isinstance(entry, Recalled):
                found.append(table.column(name))
    return list(dict.fromkeys(found))


def unique_names(names: Sequence[str]) -> list[str]:
    """Distinct, with single spaces, and with "column 3" for a blank."""
    return distinct([" ".join(name.split()) or f"column {place}" for place, name in enumerate(names, start=1)])


def distinct(names: Sequence[str]) -> list[str]:
    """A second "age" becomes "age (2)"."""
    copies: dict[str, int] = {}
    for base in names:
        name = base
        while name in copies:
            copies[base] += 1
            name = f"{base} ({copies[base]})"
        copies[name] = 1
    return list(copies)
