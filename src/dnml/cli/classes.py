"""`dnml classes`."""

from dnml.cli.options import (
    COLUMNS,
    OUTPUT,
    READ,
    SEARCH,
    ColumnOptions,
    Input,
    OutputOptions,
    ReadOptions,
    SearchOptions,
)
from dnml.cli.running import deliver


def classes(
    file: Input,
    /,
    *,
    picked: ColumnOptions = COLUMNS,
    search: SearchOptions = SEARCH,
    output: OutputOptions = OUTPUT,
    read: ReadOptions = READ,
) -> None:
    """How many latent classes are in a table of categories?

    Parameters
    ----------
    file
        A table with a row per respondent: CSV, TSV, Excel, Parquet, JSON Lines, SPSS or Stata. - is standard input.
    """
    from dnml.analyses.classes import analyse

    deliver(lambda settings: analyse(read.table(file), picked.choice(), settings), file, output, search)
