"""`dnml clusters`."""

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


def clusters(
    file: Input,
    /,
    *,
    covariance: str = "auto",
    picked: ColumnOptions = COLUMNS,
    search: SearchOptions = SEARCH,
    output: OutputOptions = OUTPUT,
    read: ReadOptions = READ,
) -> None:
    """How many clusters are in a table of measurements?

    Parameters
    ----------
    file
        A table with a row per sample: CSV, TSV, Excel, Parquet, JSON Lines, SPSS or Stata. - is standard input.
    covariance
        auto (the default), or any of full, proportional, tied, diagonal, proportional-diagonal, tied-diagonal,
        spherical and tied-spherical.
    """
    from dnml.analyses.clusters import analyse

    deliver(
        lambda settings: analyse(read.table(file), picked.choice(), settings, covariance),
        file,
        output,
        search,
    )
