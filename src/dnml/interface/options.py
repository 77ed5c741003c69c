"""The options that commands share. Their help comes from the docstrings here."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter

from dnml.errors import InputError
from dnml.io.reading import Reading
from dnml.search.settings import MOST_GROUPS, Settings, sizes_from

if TYPE_CHECKING:
    from dnml.io.tables.choosing import ColumnSpec
    from dnml.io.tables.table import Table

Input = Annotated[Path, Parameter(allow_leading_hyphen=True)]
"""A file, or - for standard input."""


@Parameter(name="*", group=Group("Columns", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class ColumnOptions:
    columns: tuple[str, ...] = ()
    """Use these columns: a,b,c or a run such as q1:q9. By default, all that suit."""
    ignore: tuple[str, ...] = ()
    """Leave these columns out."""
    id: str | None = None
    """The column that names the rows."""

    def choice(self) -> "ColumnSpec":
        from dnml.io.tables.choosing import ColumnSpec

        return ColumnSpec(self.columns, self.ignore, self.id)

    def arguments(self, weights: str | None = None) -> dict[str, tuple[str, ...]]:
        """For an estimator, which has no other way to keep IDs and weights out."""
        return {"columns": self.columns, "ignore": (*self.ignore, *filter(None, [self.id, weights]))}


@Parameter(name="*", group=Group("Search", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    k: Annotated[str | None, Parameter(name=["--k", "-k"], allow_leading_hyphen=True)] = None
    """The sizes to compare: 3, 1-12 or 5,10,20. By default the range widens until the curve has turned."""
    criterion: str = "auto"
    """The criterion that decides: auto (the default), or any column of the fit table."""
    starts: int | None = None
    """Fresh starts per size."""
    cv: int | None = None
    """Add cross-validation with this many folds to the table."""
    seed: int = 0
    """One seed gives one answer. Default 0."""
    jobs: int | None = None
    """Threads. By default, all cores."""
    resamples: int | None = None
    """Repeat the search on this many resamples, to see how stable the answer is."""
    time_limit: float | None = None
    """Seconds after which the best answer so far is given, marked as partial."""
    scheduler: str | None = None
    """The address of a Dask scheduler to spread the search over."""

    def settings(self) -> Settings:
        sizes = None if self.k is None else sizes_from(_parse_sizes(self.k))
        return Settings(
            sizes,
            self.criterion.lower(),
            self.starts,
            self.seed,
            self.jobs,
            self.cv,
            resamples=self.resamples,
            scheduler=self.scheduler,
            time_limit=self.time_limit,
        )


@Parameter(name="*", group=Group("Output", sort_key=3))
@dataclass(frozen=True, kw_only=True)
class OutputOptions:
    out: Path | None = None
    """Write the report, tables, figures and model into this folder. For assign, only assignments.csv."""
    json: bool = False
    """Print one JSON object and nothing else."""


@Parameter(name="*", group=Group("Reading the file (worked out if not given)", sort_key=4))
@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    sep: str | None = None
    """The character between cells, or tab or space."""
    decimal: str | None = None
    """The decimal mark: . or ,"""
    encoding: str | None = None
    """Such as utf-8 or cp1250."""
    sheet: str | None = None
    """A workbook's sheet, by name or by number from 1. By default, the largest."""
    skip_rows: int | None = None
    """Lines above the header."""
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None
    """Whether the first row names the columns."""
    missing: Annotated[tuple[str, ...], Parameter(allow_leading_hyphen=True)] = ()
    """Further codes for a missing value, such as 9,99; or for some columns only, q1:q8=8,9."""
    transpose: bool = False
    """The file has its samples in columns."""

    def reading(self) -> Reading:
        from dnml.io.tables.missing_codes import codes_from

        return Reading(
            self.sep,
            self.decimal,
            self.encoding,
            self.sheet,
            self.skip_rows,
            self.header,
            codes_from(self.missing),
            self.transpose,
        )

    def table(self, file: Path) -> "Table":
        from dnml.io.tables.files import read_table

        return read_table(file, self.reading())


COLUMNS, SEARCH, OUTPUT, READ = ColumnOptions(), SearchOptions(), OutputOptions(), ReadOptions()
"""The defaults, for commands' signatures."""


def _parse_sizes(text: str) -> list[int]:
    sizes: list[int] = []
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d{1,18})\s*(?:(?:[-:\u2013]|\.\.)\s*(\d{1,18})\s*)?", part)
        if not found:
            raise InputError(f"--k takes a whole number or a range, such as 3 or 1-12; got {text!r}.")
        first, last = int(found[1]), int(found[2] or found[1])
        sizes += [last] if last > MOST_GROUPS else range(first, last + 1)
    return sizes
