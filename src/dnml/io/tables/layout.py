"""Where the data lie in a sheet or a text file: under titles and a header, and above any footnotes."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from dnml.io.spelling import MISSING_AMONG_NUMBERS, looks_like_number
from dnml.io.tables.exports import survey_header

HEAD_ROWS = 200
"""How many rows from the top are enough to judge the layout by."""
TAIL_ROWS = 50
"""And how many from the bottom."""

Cells = Sequence[str]

_JUDGED_COLUMNS = 60
_MOST_TITLES = 8
"""Above the header of a survey tool."""
_TOTAL = re.compile(r"((grand )?totals?|sum):?|__[a-z_]+", re.IGNORECASE)
_STATISTIC = re.compile(r"(means?|average|median|sd|std\.? ?dev\.?):?", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d][^\s:]*( [^\s:]+)?")
_UNIT = re.compile(
    r"[(\[].*[)\]]|[^<>]*[%°].*|[^\s/]*/[^\W\d]\S*|units?|a\.?u\.?|"
    r"[kcdmnpu\u00b5\u03bc]?(m|g|l|s|v|w|j|pa|hz|mol)\^?[23²³]?|"
    r"years|yrs?|months|weeks|days|hours|h|min|secs?|deg ?[cf]?|ppm|ppb|bpm|"
    r"mm ?hg|kcal|lbs?|ft|usd|eur|[$€£]|counts",
    re.IGNORECASE,
)


class Layout(NamedTuple):
    titles: int
    """Rows above the header."""
    header: Cells | None
    first: int
    """The first row of data."""
    wording: Cells = ()
    """Of the questions, where a survey tool writes it under their names."""


class _Evidence(NamedTuple):
    """Columns in which a row looks unlike, or like, the rows below it."""

    word_over_numbers: int
    new_word: int
    like_data: int


def find_layout(head: Sequence[Cells], skip_rows: int | None, header: bool | None) -> Layout:
    """`head` holds the first rows, with their cells stripped. An empty row has no filled cell."""
    rows = [index for index in range(skip_rows or 0, len(head)) if any(head[index])]
    for place in range(0 if header is False else _MOST_TITLES if skip_rows is None else 1):
        if survey := survey_header([head[index] for index in rows[place : place + 3]]):
            return Layout(rows[place], survey.names, rows[place + survey.rows - 1] + 1, survey.wording)
    top = _count_titles(head) if skip_rows is None else skip_rows
    while top < len(head) and not any(head[top]):
        top += 1
    if top >= len(head) or not (_is_header(head[top], head[top + 1 :]) if header is None else header):
        return Layout(top, None, top)
    first = top + 1
    while first < min(top + 3, len(head)) and _is_subheader(head[first], head[first + 1 :]):
        first += 1
    return Layout(top, head[top], first)


def count_subheaders(names: Cells, head: Sequence[Cells]) -> int:
    """How many rows under known names are surely no data."""
    if survey := survey_header([names, *head]):
        return survey.rows - 1
    return int(len(head) > 5 and _is_units(head[0], head[1:]))


def count_footnotes(tail: Sequence[Cells], width: int, column: Callable[[int], Iterable[str | None]]) -> int:
    """How many of the last rows are empty, totals, or a remark in their first cell. `column` gives a whole one."""
    count = _count_footer(tail)
    for above, row in reversed(list(pairwise(tail[: len(tail) - count]))):
        filled = _filled(row)
        alone = len(filled) == 1 and bool(row[0]) and not looks_like_number(row[0])
        # An ID or a single answer can stand alone too, but it does not read like a sentence.
        remark = alone and (not any(above) or (width > 1 and (row[0][0] in "#`" or _is_remark(row[0], tail))))
        if filled and not remark and not (width > 1 and _is_summary(row, tail, width, column)):
            break
        count += 1
    return count


def _count_footer(tail: Sequence[Cells]) -> int:
    """An instrument signs off with labelled lines: under an empty one, or each with a colon after its label."""
    for place in range(3, len(tail)):
        is_gap = not any(tail[place]) and any(tail[place - 1])
        if is_gap or (len(tail[place]) > 1 and tail[place][0].endswith(":")):
            above = [row for row in tail[:place] if any(row)]
            if len(above) >= 3 and all(_is_labelled_line(row, above) for row in tail[place:] if any(row)):
                return len(tail) - place
    return 0


def _is_labelled_line(row: Cells, above: Sequence[Cells]) -> bool:
    def stem(cells: Cells) -> str:
        return re.sub(r"\d+", "0", cells[0]).casefold()

    if not re.search(r"[^\W\d_]{2}", row[0]) or not _is_word(row[0]) or stem(row) in map(stem, above):
        return False
    if row[0].endswith(":"):
        return not any(own[0].endswith(":") for own in above)
    evidence, usual = _evidence(row, above), sorted(len(_filled(own)) for own in above)[len(above) // 2]
    is_short = len(row) < min(map(len, above))
    return is_short or (not evidence.like_data and (evidence.word_over_numbers > 0 or len(_filled(row)) < usual / 2))


def _is_summary(row: Cells, tail: Sequence[Cells], width: int, column: Callable[[int], Iterable[str | None]]) -> bool:
    """ "Average" may be a rating and "SD" a state: then it occurs higher up, or has words in columns of words."""
    place = row.index(word := _filled(row)[0])
    if not (_TOTAL.fullmatch(word) or _STATISTIC.fullmatch(word)):
        return False
    if len(row) < width or place >= width:
        return True
    worded = (j for j in range(place + 1, width) if _is_word(row[j]))
    if _STATISTIC.fullmatch(word) and any(
        2 * sum(_is_word(r[j]) for r in tail if j < len(r)) > len(tail) for j in worded
    ):
        return False
    return sum(cell.strip().lower() == word.lower() for cell in column(place) if cell) == 1


def _is_word(cell: str) -> bool:
    return not looks_like_number(cell) and not _is_missing(cell)


def _is_remark(text: str, tail: Sequence[Cells]) -> bool:
    usual = max((len(row[0].split()) for row in tail if len(_filled(row)) > 1), default=99)
    return len(text.split()) > usual


def _filled(row: Cells) -> list[str]:
    return [cell for cell in row if cell]


def _count_titles(head: Sequence[Cells]) -> int:
    rows = [(index, row) for index, row in enumerate(head) if any(row)]
    if not rows:
        return len(head)
    usual = sorted(len(_filled(row)) for _, row in rows)[len(rows) * 3 // 4]
    for (index, row), (below, under) in pairwise(rows):
        filled = len(_filled(row))
        has_words = any(map(_is_word, row))
        over_header = _evidence(under, head[below + 1 :])
        if usual == 1:
            is_title = over_header.word_over_numbers > 0 or (index < 5 and below > index + 1 and " " in row[0])
        else:
            sparse = filled <= usual / 2 and not (filled == usual - 1 and not row[0])
            headed = not over_header.like_data and over_header.word_over_numbers + over_header.new_word > 0
            headed &= filled < len(_filled(under)) or row[0].endswith(":")
            is_title = sparse or headed or (row[0].startswith("#") and len(row) != len(under))
            is_title &= not _evidence(row, head[index + 1 :]).like_data or headed or filled == 1
        is_names = filled >= len(_filled(under)) and all(map(_NAME.fullmatch, _filled(row))) and below == index + 1
        if not (has_words and is_title) or (is_names and _is_units(under, head[below + 1 :])):
            return index
    return rows[0][0]


def _is_header(row: Cells, below: Sequence[Cells]) -> bool:
    evidence = _evidence(row, below)
    if evidence.word_over_numbers or _is_numbering(row, below):
        return True
    return evidence.like_data <= evidence.new_word


def _is_subheader(row: Cells, below: Sequence[Cells]) -> bool:
    """Units, or the questions' wording, as survey tools write them under the names."""
    if _is_units(row, below):
        return True
    evidence = _evidence(row, below)
    unlike = evidence.word_over_numbers + (evidence.new_word if len(below) >= 30 and _is_wordy(row) else 0)
    judged = len(_filled(row[:_JUDGED_COLUMNS]))
    has_digits = evidence.word_over_numbers and any(re.match(r"[<>~]\s*\d|\d+[.,]\d", cell) for cell in row)
    return not evidence.like_data and unlike >= max(2, judged * 0.6) and not has_digits


def _is_units(row: Cells, below: Sequence[Cells]) -> bool:
    """Over the columns of numbers it has no number, and mostly what looks like a unit. A 1 stands for no unit."""
    if set(_filled(row)) == {"-"} and len(_filled(row)) > 1:
        return not any("-" in own for own in below)
    cells = []
    for j, cell in enumerate(row[:_JUDGED_COLUMNS]):
        values = [r[j] for r in below if len(r) > j and not _is_missing(r[j])]
        if not _is_missing(cell) and sum(map(looks_like_number, values)) > 0.8 * len(values) and cell not in values:
            cells.append(cell)
        elif looks_like_number(cell) and cell != "1":
            return False
    units = sum(bool(_UNIT.fullmatch(cell)) and not looks_like_number(cell) for cell in cells)
    return 2 * units > len(cells) - (units > 1) and all(cell == "1" or not looks_like_number(cell) for cell in cells)


def _is_wordy(row: Cells) -> bool:
    return sum(map(len, row)) > 15 * len(_filled(row))


def _is_numbering(row: Cells, below: Sequence[Cells]) -> bool:
    """Columns named 0, 1, 2, or by years or wavelengths."""
    named = [(j, cell) for j, cell in enumerate(row[:_JUDGED_COLUMNS]) if cell.isdecimal()]
    steps = {int(b) - int(a) for (_, a), (_, b) in pairwise(named)}
    if len(steps) != 1 or min(steps) <= 0 or len(named) < (2 if named[0][1] == "0" else 3):
        return False
    columns = [(cell, {r[j] for r in below if len(r) > j}) for j, cell in named]
    whole = all(value.isdecimal() or not value for _, values in columns for value in values)
    unseen = any(cell not in values for cell, values in columns)
    return unseen and (not whole or len(named) > 3 or named[0][1] == "0")


def _evidence(row: Cells, below: Sequence[Cells]) -> _Evidence:
    word_over_numbers = new_word = like_data = 0
    # R writes no name over its row names.
    shift = int(bool(below) and len(below[0]) == len(row) + 1)
    for j, cell in enumerate(row[:_JUDGED_COLUMNS], start=shift):
        values = [r[j].casefold() for r in below if len(r) > j and not _is_missing(r[j])]
        if _is_missing(cell) or not values:
            continue
        if not looks_like_number(cell) and sum(map(looks_like_number, values)) > 0.8 * len(values):
            word_over_numbers += 1
        elif looks_like_number(cell) or cell.casefold() in values:
            like_data += 1
        elif len(set(values)) <= len(values) / 2:
            new_word += 1
    return _Evidence(word_over_numbers, new_word, like_data)


def _is_missing(cell: str) -> bool:
    return cell.lower() in MISSING_AMONG_NUMBERS
