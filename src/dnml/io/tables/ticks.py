"""Questions that allow several answers, however they were saved, as one item of 0 and 1 for each option."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from dnml.arrays import Flags
from dnml.errors import counted, listing
from dnml.io.spelling import MISSING, fold
from dnml.io.tables.columns import Column
from dnml.io.tables.exports import FORM_STATUS, bookkeeping, is_redcap
from dnml.io.tables.table import Table

TICKS: dict[float | str, str] = {1.0: "ticked", 0.0: "not ticked"}
MOST_OPTIONS = 40
_GLANCE = 2_000
_LEAST_ROWS = 20
"""In fewer, any item may show one answer and a blank."""


def with_ticks(table: Table) -> Table:
    """Boxes that hold a mark or nothing get 1 or 0, and those of a form that nobody opened are blank."""
    if table.is_array:
        return table
    table = _without_unopened_forms(table)
    if table.rows < _LEAST_ROWS:
        return table
    marked = {column: ticked for column in table.columns if (ticked := _marks(column)) is not None}
    kept = bookkeeping([column.name for column in table.columns]) if marked else {}
    changed: dict[Column, Column] = {}
    for boxes in _questions([column for column in marked if column.name not in kept]):
        ticks = np.array([marked[box] for box in boxes])
        # Constant columns with a few gaps, or with the same gaps, are not boxes.
        if (ticks != ticks[0]).any() and ticks.mean() < 0.85:
            unreached = _unfinished(table) & ~ticks.any(axis=0)
            for box, own in zip(boxes, ticks, strict=True):
                changed[box] = replace(_item(box.name, box, own, unreached), marks=box)
    if not changed:
        return table
    told = f"A blank counts as no tick in {listing(column.name for column in changed)}."
    return replace(table, columns=[changed.get(c, c) for c in table.columns], account=[*table.account, told])


def with_options(table: Table, is_wanted: Callable[[Column], bool]) -> tuple[Table, dict[Column, list[Column]]]:
    """Each wanted column whose cells list options is followed by an item for each. Also those items, by column."""
    split = {}
    for column in () if table.is_array else table.columns:
        if (options := _options(column)) and is_wanted(column):
            split[column] = [_option(column, f"{column.name} [{option}]", option) for option in options]
    columns = [own for column in table.columns for own in (column, *split.get(column, ()))]
    return (replace(table, columns=columns) if split else table), split


def option_named(table: Table, name: str) -> Column | None:
    """An item that `with_options` made of another table, such as "transport [bus]"."""
    for place in (found.start() for found in re.finditer(r" \[", name) if name.endswith("]")):
        if column := table.find(name[:place]):
            return _option(column, name, name[place + 2 : -1])
    return None


def _item(name: str, source: Column, ticked: Flags, blank: Flags) -> Column:
    cells = pl.Series(np.where(blank, np.nan, ticked), nan_to_null=True)
    return Column(name, cells, labels=TICKS, description=source.description)


def _marks(column: Column) -> Flags | None:
    """Where a column that holds one value or nothing has that value."""
    if (column.is_numeric and not np.isnan(column.numbers).any()) or column.cells.head(50).n_unique() > 4:
        return None
    if column.distinct > 4:
        return None
    codes, keys, _ = column.categories
    return codes >= 0 if len(keys) == 1 and (codes < 0).any() else None


def _questions(boxes: Sequence[Column]) -> list[list[Column]]:
    """Boxes belong together if their names start alike. So do all others that hold 1, and all that hold a word."""
    stems = {box: re.sub(r" \[.*\]$|[\W_]+[^\W_]+$|\d+$", "", box.name) for box in boxes}
    shared, groups = Counter(stems.values()), dict[object, list[Column]]()
    for box in boxes:
        mark = box.categories.keys[0]
        if stems[box] and shared[stems[box]] > 1 and (not box.is_numeric or mark.isdecimal()):
            groups.setdefault(stems[box], []).append(box)
        elif mark == "1" or not box.is_numeric:
            groups.setdefault(box.is_numeric, []).append(box)
    return [group for group in groups.values() if len(group) > 1]


def _unfinished(table: Table) -> Flags:
    if column := table.find("Finished"):
        return np.array([*(key in ("0", "false") for key in column.categories.keys), False])[column.categories.codes]
    return np.zeros(table.rows, bool)


def _without_unopened_forms(table: Table) -> Table:
    """REDCap writes 0 for every box of a form, whether or not anybody saw it."""
    if not is_redcap([column.name for column in table.columns]):
        return table
    columns, told, first = list(table.columns), [], 1
    own = bookkeeping([column.name for column in columns])
    for last, status in enumerate(table.columns):
        if not FORM_STATUS.fullmatch(status.name):
            continue
        form = [j for j in range(first, last) if columns[j].name not in own]
        boxes = [j for j in form if re.search(r"___\w+$|\(choice=.*\)$", columns[j].name)]
        unopened, first = _is_among(status, ("0", "incomplete")), last + 1
        for j in form:
            unopened &= _is_among(columns[j], ("0", "unchecked") if j in boxes else ())
        if boxes and unopened.any():
            for j in boxes:
                columns[j] = replace(columns[j], cells=columns[j].cells.clone().scatter(np.flatnonzero(unopened), None))
            forms = counted(int(unopened.sum()), "unopened form")
            told.append(f"The boxes of {forms} ({status.name} is incomplete, and nothing is filled in) count as blank.")
    return replace(table, columns=columns, account=[*table.account, *told])


def _is_among(column: Column, keys: Sequence[str]) -> Flags:
    """Or blank."""
    return np.array([*(key in keys for key in column.categories.keys), True])[column.categories.codes]


def _options(column: Column) -> list[str]:
    """Those that the cells list; none if this is not such a question."""
    if column.is_numeric and column.spelling.decimal == "." and not len(column.strays):
        return []
    if column.cells.dtype != pl.String or not column.cells.head(_GLANCE).str.contains("[,;|]").any():
        return []
    cells = Counter(cell.strip() for cell in column.cells.head(_GLANCE) if cell and fold(cell) not in MISSING)
    for mark in ";|,":
        lists = {cell: _parts(cell, mark) for cell in cells}
        counts: Counter[str] = Counter()
        for cell, parts in lists.items():
            counts.update(dict.fromkeys(parts, cells[cell]))
        # What somebody typed under "other" is no option.
        options = [part for part, count in counts.items() if count > max(1, cells.total() / 200)]
        known = [[part for part in parts if part in options] for parts in lists.values()] if len(options) < 99 else []
        if not 2 < len(options) <= MOST_OPTIONS or sum(map(counts.__getitem__, options)) < 0.8 * counts.total():
            continue
        # In "Yes, often" or "Salem, MA" each part has its own place. Options come before some and after others.
        leading, following = {p for parts in known for p in parts[:-1]}, {p for parts in known for p in parts[1:]}
        is_mixed = len(leading & following) >= min(2, len(options) - 2) and len(set(map(len, known))) > 1
        is_numeric = all(re.fullmatch(r"-?[\d.]+", option) for option in options)
        if is_mixed and len(set(map(tuple, known))) > len(options) and not (is_numeric and _are_decimals(known, mark)):
            return sorted(_whole(options, known, mark), key=lambda option: (len(option) * is_numeric, fold(option)))
    return []


def _parts(cell: str, mark: str) -> list[str]:
    """A mark inside brackets is part of an option."""
    return [" ".join(part.split()) for part in re.split(rf"[{mark}](?![^(]*\))", cell) if part.strip()]


def _are_decimals(lists: Sequence[Sequence[str]], mark: str) -> bool:
    """Codes of options are listed in rising order, and the two sides of a decimal comma are not."""
    pairs = [parts for parts in lists if len(parts) == 2]
    return mark == "," and max(map(len, lists)) == 2 and not all(a.zfill(9) < b.zfill(9) for a, b in pairs)


def _whole(options: Sequence[str], lists: Sequence[Sequence[str]], mark: str) -> list[str]:
    """Words that never occur apart, such as "Radio" and "TV or film", are one option with the mark in it."""
    together: dict[tuple[bool, ...], list[str]] = {}
    for option in options:
        together.setdefault(tuple(option in parts for parts in lists), []).append(option)
    return [f"{mark} ".join(parts) for parts in together.values()]


def _option(column: Column, name: str, option: str) -> Column:
    # Not by its categories, which would take "1,3" for a number.
    words = pl.Series(column.texts())
    distinct = words.unique()
    keys, codes = list(map(fold, distinct)), words.cast(pl.Enum(distinct)).to_physical().to_numpy()
    wanted = {mark: set(_parts(fold(option), mark)) for mark in ";|,"}
    ticked = [any(parts <= set(_parts(key, mark)) for mark, parts in wanted.items()) for key in keys]
    blank = [key in MISSING or key in column.spelling.missing_words for key in keys]
    return _item(name, column, np.array(ticked)[codes], np.array(blank)[codes])
