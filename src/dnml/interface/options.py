"""The options that families share, in small sets that each family combines."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from dnml.errors import InputError
from dnml.interface.declaring import HEADINGS, Names, Sizes, leading, option, options
from dnml.search.settings import MOST_GROUPS, sizes_from

if TYPE_CHECKING:
    from numpy.random import Generator, RandomState


def _parse_sizes(text: str) -> tuple[int, ...] | None:
    sizes: list[int] = []
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d{1,18})\s*(?:(?:[-:\u2013]|\.\.)\s*(\d{1,18})\s*)?", part)
        if not found:
            raise InputError(f"--k takes a whole number or a range, such as 3 or 1-12; got {text!r}.")
        first, last = int(found[1]), int(found[2] or found[1])
        sizes += [last] if last > MOST_GROUPS else range(first, last + 1)
    return sizes_from(sizes)


@options
class Choosing:
    _heading = "Search"
    criterion: str = option("auto", "The criterion that decides: auto, or a column of the fit table.", parse=str.lower)
    random_state: "int | RandomState | Generator | None" = option(0, "One seed gives one answer.", "--seed", typed=int)
    n_jobs: int | None = option(None, "Threads; all cores by default. The answer does not depend on it.", "--jobs")
    time_limit: float | None = option(None, "Seconds after which the best answer so far is given, marked as partial.")


@options
class Sizing(Choosing):
    _heading = "Search"
    n_components: Sizes = leading(
        help="The sizes to compare: one, a range or a list. By default the range widens until the curve has turned.",
        flags=("--k", "-k"), default=None, kw_only=False, typed=str, parse=_parse_sizes,
        syntax="Such as 3, 1-12 or 5,10,20.",
    )  # fmt: skip


@options
class Repeating:
    _heading = "Search"
    resamples: int | None = option(None, "Repeat the choice on this many random four fifths, to see how stable it is.")


@options
class Starting(Repeating):
    _heading = "Search"
    n_init: int | None = option(None, "Fresh starts per size, besides those grown from other sizes.", "--starts")


@options
class Validating(Starting):
    _heading = "Search"
    n_folds: int | None = option(None, "Add cross-validation with this many folds to the table.", "--cv")


@options
class Columns:
    _heading = "Columns"
    columns: Names = option(None, "The columns to use; by default all that suit.", syntax="Such as a,b,c or q1:q9.")
    ignore: Names = option(None, "The columns to leave out.")


@options
class OneColumn:
    _heading = "Columns"
    column: str | int | None = option(None, "The column to use, if several would suit.", typed=str)


@options
class _Naming:
    _heading = "Columns"
    id: str | None = option(None, "The column that names the rows.")


@options
class _Writing:
    _heading = "Output"
    out: Path | None = option(
        None, "Write the report, tables, figures and model into this folder.", in_python="`write_report`"
    )
    json: bool = option(False, "Print one JSON object and nothing else.")


@options
class Telling:
    _heading = "Output"
    verbose: bool = option(False, "Also print every note and table, and what each criterion means.")


@options
class FileCommand(_Writing, _Naming):
    """What every command that reads data takes."""

    _heading = HEADINGS[-1]
    sep: str | None = option(None, "The character between cells, or tab or space.")
    decimal: str | None = option(None, "The decimal mark: . or ,")
    encoding: str | None = option(None, "Such as utf-8 or cp1250.")
    sheet: str | None = option(None, "A workbook's sheet, by name or by number from 1. By default, the largest.")
    skip_rows: int | None = option(None, "Lines above the header.")
    header: bool | None = option(None, "Whether the first row names the columns.", negative="--no-header")
    missing: Names = option(None, "Further codes for a missing value, such as 9,99; or for some columns, q1:q8=8,9.")
    transpose: bool = option(False, "The file has its samples in columns.")


@options
class Command(Telling, FileCommand):
    """What every family's command takes. A subclass's docstring describes its input file."""


@options
class SearchCommand(Command, Validating):
    _heading = "Search"
    scheduler: str | None = option(None, "The address of a Dask scheduler to spread the search over.")
