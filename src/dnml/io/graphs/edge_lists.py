"""A text file of edges as a grid of cells. Unlike a table's, its lines may have comments and differ in length."""

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from dnml.arrays import Ints
from dnml.errors import InputError, counted, listing
from dnml.io.reading import Reading
from dnml.io.spelling import MISSING
from dnml.limits import require_cells

_HEAD = 200
_ATTRIBUTES = r"""\s+\{(?:\}|['"].*\})$"""
_QUOTED = re.compile(r'(?<![^,;|\s])"[^"]*(?:""[^"]*)*"(?![^,;|\s])')
_WEIGHT = r"""\{.*['"]weight['"]: *(?:np\.\w+\()?([^,})]+)"""


class Grid(NamedTuple):
    cells: pl.DataFrame
    """Text, with "" for an empty or absent cell."""
    lines: Ints
    """Each row's line in the file."""
    account: list[str]
    has_header: bool | None = None
    """Known only for a source that keeps its names apart from its cells."""
    comments: Sequence[str] = ()
    """The lines of comment above the first edge."""


def parse_grid(name: str, text: str, reading: Reading) -> Grid:
    lines = pl.Series([text]).str.split("\n").explode()
    if has_breaks := '"' in text and (lines.str.count_matches('"') % 2).sum() > 1 and "\0" not in text:
        # A NUL stands for a line break inside quotes, until the lines are cut into cells.
        lines = pl.Series(_QUOTED.sub(lambda found: found[0].replace("\n", "\0"), text).split("\n"))
    lines = lines.str.strip_chars(" \r")
    announced = re.fullmatch(r'"?sep=(.)"?\W*', lines[0], re.IGNORECASE)
    numbers = np.arange(1, len(lines) + 1)
    if has_breaks:
        numbers[1:] += lines.str.count_matches("\0").cum_sum().to_numpy()[:-1]
    is_kept = (numbers > (reading.skip_rows or 0) + bool(announced)) & ~lines.str.contains(r"^[\s,;]*$").to_numpy()
    # Where second fields start with # too, they are names such as hashtags.
    has_tags = lines.head(_HEAD).str.contains(r"^[^\s,;]*[^\s,;#][\s,;]+#\w").any()
    is_comment = lines.str.contains(r"^(%|//|#\s|#$)" if has_tags else r"^(%|//|#)").to_numpy() & is_kept
    comments = lines.filter(is_comment & ~np.logical_or.accumulate(is_kept & ~is_comment)).to_list()
    lines, numbers = lines.filter(is_kept & ~is_comment), numbers[is_kept & ~is_comment]
    if not len(lines):
        raise InputError(f"{name} has no edges. List one edge a line, as two node IDs.")
    lines = lines.str.replace(r"\s+#\s.*$", "")
    if lines.head(_HEAD).str.contains(r"^[^:,;\t]+:(\s|$)").all():
        # A node, a colon and its neighbours.
        lines = lines.str.replace(r":\s*", "\t").str.replace_all(r"\s*[,;]\s*" if "," in text else r" +", "\t")
    if lines.head(_HEAD).str.contains(_ATTRIBUTES).all():
        # NetworkX writes a dictionary after each edge.
        lines = lines.str.replace(_ATTRIBUTES, "") + " " + lines.str.extract(_WEIGHT).fill_null("")
    separator = reading.separator or (announced[1] if announced else _separator(lines.head(_HEAD)))
    if separator == " ":
        lines = lines.str.strip_chars().str.replace_all(r"\s{2,}|\t", " ")
    if lines.str.contains('"', literal=True).any():
        csv.field_size_limit(2**31 - 1)
        rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in lines]
        rows = [[cell.replace("\0", "\n") for cell in row] for row in rows] if has_breaks else rows
        fields = pl.Series(rows, dtype=pl.List(pl.String))
    else:
        fields = lines.str.split(separator)
    width = max(2, int(np.max(fields.list.len().to_numpy())))
    require_cells(name, len(fields), width)
    cells = {str(j): fields.list.get(j, null_on_oob=True).str.strip_chars().fill_null("") for j in range(width)}
    account = [f"Skipped {counted(int(is_comment.sum()), 'comment line')}."] if is_comment.any() else []
    return Grid(pl.DataFrame(cells), numbers, account, comments=comments)


def blanks_as_nulls(cells: pl.DataFrame) -> pl.DataFrame:
    is_blank = pl.all().str.to_lowercase().is_in(sorted(MISSING))
    return cells.select(pl.when(is_blank).then(None).otherwise(pl.all()).name.keep())


def header_remark(top: Sequence[str]) -> str:
    return f"Took the first line ({listing(top, 3)}) as a header; --no-header overrides this."


def _separator(head: pl.Series) -> str:
    bare = head.str.replace_all(r'"[^"]*"', "x")
    shares = {mark: np.mean(bare.str.contains(mark, literal=True).to_numpy()) for mark in "\t;,|"}
    mark = max(shares, key=shares.__getitem__)
    others = bare.filter(~bare.str.contains(mark, literal=True))
    is_mixed = (
        mark == "\t" and bare.str.contains(r"^(\d+ \d+(\s|$)|\S+ {2,}\S)").any() and others.str.contains(" ").all()
    )
    return mark if shares[mark] >= 0.5 and not is_mixed else " "
