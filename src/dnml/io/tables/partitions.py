"""Tables that may be larger than memory: Parquet files or folders, and Dask data frames."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import polars as pl
from numpy.random import default_rng

from dnml.arrays import Flags, Floats
from dnml.errors import InputError, counted
from dnml.io.spelling import Spelling
from dnml.io.tables.frames import plain_cells, table_from
from dnml.io.tables.missing_codes import with_own_codes
from dnml.io.tables.table import Table
from dnml.limits import MOST_CATEGORIES

MOST_CELLS_IN_MEMORY = 30_000_000
"""A larger table is read a part at a time, if the model can use it so."""
SAMPLE_CELLS = 2_000_000
LEAST_SAMPLE_ROWS = 10_000
PART_CELLS = 2_500_000
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"

Each = Callable[[Callable[[Any], Any], Sequence[Any]], Sequence[Any]]
"""Like `map`, on whatever workers there are."""


@dataclass(frozen=True)
class Partitions:
    name: str
    loaders: Sequence[Callable[[], pl.DataFrame]]
    """Each can be called again and again, on any machine that sees the same files."""
    rows: int
    width: int
    spelling: Spelling
    index: Sequence[str] = ()
    """The columns in which pandas keeps the names of the rows."""

    def part(self, number: int) -> Table:
        return with_own_codes(self._table(self.loaders[number](), f"part {number + 1} of {self.name}"))

    def table(self) -> Table:
        return self._table(pl.concat([load() for load in self.loaders], how="vertical_relaxed"), self.name)

    def _table(self, frame: pl.DataFrame, name: str) -> Table:
        table = table_from(frame, name, self.spelling)
        columns = [replace(column, level="index") if column.name in self.index else column for column in table.columns]
        return replace(table, columns=columns)

    def table_or_sample(self, each: Each) -> Table:
        """All of it if it is small. Otherwise a fixed random sample, with every category, as a `Sampled`."""
        size = f"{counted(self.rows, 'row')} and {counted(self.width, 'column')} from {self.name}"
        if self.rows * self.width <= MOST_CELLS_IN_MEMORY:
            return replace(self.table(), account=[f"Read {size}."])
        chance = max(SAMPLE_CELLS / self.width, LEAST_SAMPLE_ROWS) / self.rows
        frames, drawn = zip(*each(partial(_drawn, chance), list(enumerate(self.loaders))), strict=True)
        frame = pl.concat(frames, how="vertical_relaxed")
        sample = self._table(frame.filter(np.concatenate(drawn) | _first_of_a_category(frame)), self.name)
        return Sampled(
            self.name, sample.columns, [f"Read {size}, in {counted(len(self.loaders), 'part')}."], whole=self
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Sampled(Table):
    """Some rows of a table that is too large to hold."""

    whole: Partitions
    added: int = 0
    added_for: int = 0
    """The last `added` rows were picked, not drawn, and stand for this many."""

    @property
    def stands_for(self) -> Floats:
        """How many rows of the whole table each one represents."""
        drawn = self.rows - self.added
        shares = (self.whole.rows - self.added_for) / drawn, self.added_for / max(1, self.added)
        return np.repeat(shares, (drawn, self.added))

    def with_rows(self, kept: Flags, picked: pl.DataFrame, added_for: int) -> "Sampled":
        own = pl.DataFrame({column.name: column.cells for column in self.columns}).filter(kept)
        frame = pl.concat([own, picked], how="vertical_relaxed")
        columns = [replace(column, cells=frame[column.name]) for column in self.columns]
        return replace(self, columns=columns, added=picked.height, added_for=added_for)


def parquet_partitions(path: Path, spelling: Spelling) -> Partitions:
    """A file, or every Parquet file under a folder, in the order of their names with numbers by value."""
    files = [path]
    if path.is_dir():
        found = (file for file in path.rglob("*") if file.suffix.lower() in (".parquet", ".pq") and file.is_file())
        files = sorted(found, key=lambda file: [(len(part), part) for part in file.parts])
    if not files:
        raise InputError(f"{path} is a folder with no Parquet files in it. Name a file.")
    loaders, rows, names = [], 0, None
    for file in files:
        try:
            own, height = _scan(file).collect_schema().names(), _scan(file).select(pl.len()).collect().item()
        except (pl.exceptions.PolarsError, OSError) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"{file} is not a Parquet table ({reason}). Check the name, or save it again.") from None
        # A partitioned table keeps some of its columns in the names of its folders.
        folders = (part.partition("=") for part in file.relative_to(path).parts[:-1])
        keys = {unquote(key): unquote(value) for key, equals, value in folders if equals and key not in own}
        if sorted([*own, *keys]) != sorted(names := names or [*own, *keys]):
            raise InputError(f"{file} does not have the columns of {files[0]}. Keep one table to a folder.")
        step = max(1, PART_CELLS // max(1, len(names)))
        loaders += [partial(_slice, file.resolve(), names, keys, first, step) for first in range(0, height, step)]
        rows += height
    if not rows:
        raise InputError(f"{path} has no rows of data.")
    return Partitions(path.name, loaders, rows, len(names or ()), spelling, _pandas_index(files[0]))


def _pandas_index(file: Path) -> list[str]:
    try:
        with file.open("rb") as stream:
            listed = json.loads(pl.read_parquet_metadata(stream).get("pandas", "{}"))["index_columns"]
    except (ValueError, LookupError, TypeError):
        return []
    return [name for name in listed if isinstance(name, str)]


def is_dask_frame(data: Any) -> bool:
    return hasattr(data, "to_delayed") and hasattr(data, "columns")


def dask_partitions(frame: Any) -> Partitions:
    return Partitions(
        "X", [partial(_computed, part) for part in frame.to_delayed()], len(frame), frame.shape[1], Spelling()
    )


def _drawn(chance: float, part: tuple[int, Callable[[], pl.DataFrame]]) -> tuple[pl.DataFrame, Flags]:
    """Random rows of one part and those that show its categories; and which of them are the random ones."""
    frame = part[1]()
    drawn = default_rng(part[0]).random(frame.height) < chance
    kept = drawn | _first_of_a_category(frame)
    return frame.filter(kept), drawn[kept]


def _first_of_a_category(frame: pl.DataFrame) -> Flags:
    is_first = np.zeros(frame.height, bool)
    for cells in frame:
        # Its head is enough to show that a column holds measurements.
        if cells.head(2 * MOST_CATEGORIES).n_unique() <= MOST_CATEGORIES:
            firsts = cells.arg_unique().to_numpy()
            is_first[firsts] |= len(firsts) <= MOST_CATEGORIES
    return is_first


def _scan(file: Path) -> pl.LazyFrame:
    return pl.scan_parquet(file, glob=False, hive_partitioning=False)


def _slice(file: Path, names: list[str], keys: dict[str, str], first: int, count: int) -> pl.DataFrame:
    try:
        frame = _scan(file).slice(first, count).collect()
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"{file} cannot be read ({str(error).splitlines()[0]}). Save it again.") from None
    named = [pl.lit(None if value == _NO_KEY else value, pl.String).alias(key) for key, value in keys.items()]
    frame = frame.with_columns(named)
    return pl.DataFrame([plain_cells(frame[name]) for name in names])


def _computed(part: Any) -> pl.DataFrame:
    table = table_from(part.compute(scheduler="synchronous"))
    return pl.DataFrame({column.name: column.cells for column in table.columns})
