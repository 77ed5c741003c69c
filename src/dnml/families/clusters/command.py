"""`dnml clusters`."""

from functools import partial
from typing import Annotated

from cyclopts import Parameter

from dnml.cli.running import deliver
from dnml.interface.options import (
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
from dnml.mixture.options import STUDY, StudyOptions


def clusters(
    file: Input,
    /,
    *,
    covariance: str = "auto",
    transforms: Annotated[bool, Parameter(name=["--transforms", "--transform"])] = False,
    outliers: bool = False,
    categories: tuple[str, ...] = (),
    counts: tuple[str, ...] = (),
    picked: ColumnOptions = COLUMNS,
    asked: StudyOptions = STUDY,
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
    transforms
        Let the code length choose a power or logarithm for each skewed column.
    outliers
        Let the code length choose a background component for outliers.
    categories
        Columns to model as categories beside the measurements.
    counts
        Columns to model as Poisson counts beside the measurements.
    """
    from dnml.families.clusters.analysis import Clusters
    from dnml.io.tables.files import read_table_or_sample
    from dnml.mixture.analysis import analyse_mixture

    spec = Clusters(covariance, transforms, outliers, categories, counts)
    choice, study = picked.choice(), asked.study()
    table = partial(read_table_or_sample, file, read.reading())
    deliver(
        "clusters",
        lambda settings: analyse_mixture(spec, table(), choice, settings, study),
        file,
        output,
        search,
        **picked.arguments(asked.weights),
        **asked.arguments(),
    )
