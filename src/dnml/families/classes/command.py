"""`dnml classes`."""

from functools import partial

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


def classes(
    file: Input,
    /,
    *,
    blrt: int | None = None,
    picked: ColumnOptions = COLUMNS,
    asked: StudyOptions = STUDY,
    search: SearchOptions = SEARCH,
    output: OutputOptions = OUTPUT,
    read: ReadOptions = READ,
) -> None:
    """How many latent classes are in a table of categories?

    Parameters
    ----------
    file
        A table with a row per respondent: CSV, TSV, Excel, Parquet, JSON Lines, SPSS or Stata. - is standard input.
    blrt
        Add the bootstrap likelihood-ratio test, with this many replicates (say 100), to the table.
    """
    from dnml.families.classes.analysis import Classes
    from dnml.io.tables.files import read_table_or_sample
    from dnml.mixture.analysis import analyse_mixture

    spec, choice, study = Classes(blrt), picked.choice(), asked.study()
    table = partial(read_table_or_sample, file, read.reading())
    deliver(
        "classes",
        lambda settings: analyse_mixture(spec, table(), choice, settings, study),
        file,
        output,
        search,
        **picked.arguments(asked.weights),
        **asked.arguments(),
    )
