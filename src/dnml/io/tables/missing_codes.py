"""Numbers that stand for a missing value: those declared for some columns only, and those that look undeclared."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from dnml.errors import InputError, listing
from dnml.io.tables.columns import Column
from dnml.io.tables.table import Table, named_columns

_FOR_COLUMNS = re.compile(r"(.*[^<>=\s])\s*=(.+)")
_USUAL = frozenset({-9999, -999, -99, -9, -8, -7, -1, 8, 9, 97, 98, 99, 998, 999, 9998, 9999, 99999})


def codes_from(entries: Iterable[str]) -> tuple[str, ...]:
    """Each entry is codes with commas between, or such as q1:q8=8,9, which stays whole."""
    split = ([entry] if _FOR_COLUMNS.fullmatch(entry) else entry.split(",") for entry in entries)
    return tuple(code.strip() for codes in split for code in codes)


def with_own_codes(table: Table) -> Table:
    """Each column also takes the codes that were declared for it by name."""
    own: dict[Column, list[str]] = {}
    account = list(table.account)
    for found in filter(None, map(_FOR_COLUMNS.fullmatch, table.columns[0].spelling.missing)):
        try:
            columns, codes = named_columns(table, [found[1]]), found[2]
        except InputError:
            columns, codes = list(table.columns), found[0]
            account.append(f"{found[1]} names no column, so {found[0]} counts as a code in every column.")
        for column in columns:
            own.setdefault(column, []).extend(code.strip() for code in codes.split(","))
    columns = [
        replace(column, spelling=replace(column.spelling, missing=(*column.spelling.missing, *own[column])))
        if column in own
        else column
        for column in table.columns
    ]
    return replace(table, columns=columns, account=account) if own else table


def blanked_by_codes(columns: Iterable[Column]) -> str:
    """A sentence to follow a complaint about blanks, if --missing made some; or ""."""
    hit = [column.name for column in columns if column.has_missing_codes]
    advice = "To declare codes for some columns only, write such as --missing q1:q8=8,9."
    return f" --missing has made blanks in {listing(hit)}. {advice}" if hit else ""


def undeclared_codes(columns: Sequence[Column]) -> list[str]:
    """A line on usual codes that lie far from a column's other values, if there are any."""
    found: dict[str, list[str]] = {}
    for column in columns:
        if column.is_numeric and (codes := _apart(column)):
            found.setdefault(" and ".join(f"{code:g}" for code in codes), []).append(column.name)
    where = listing((f"{codes} in {listing(names, 4)}" for codes, names in found.items()), 4, "; ")
    return [f"These look like codes for a missing value, but count as data: {where}. See --missing."] if found else []


def _apart(column: Column) -> list[float]:
    if not _USUAL & {np.nanmin(column.numbers), np.nanmax(column.numbers)}:
        return []
    values, counts = np.unique(column.numbers[~np.isnan(column.numbers)], return_counts=True)
    usual = np.isin(values, list(_USUAL))
    if len(rest := values[usual.argmin() : len(values) - usual[::-1].argmin()]) < 2 or usual.all():
        return []
    # Beside a rating scale, one skipped value is enough. Counts skip values too, but thin out before they do.
    is_scale = len(rest) <= 7 and (np.diff(rest) == 1).all() and counts[values == rest[-1]] > counts.sum() / 20
    gap = 2 if is_scale else max(3, rest[-1] - rest[0])
    sides = values[values < rest[0]], values[values > rest[-1]]
    return [code for side in sides if (np.abs(side[:, None] - rest[[0, -1]]) >= gap).all() for code in side.tolist()]
