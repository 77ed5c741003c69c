"""The options of `dnml classes` and of its estimator."""

from dnml.interface.declaring import option, options
from dnml.mixture.options import MixtureCommand, MixtureOptions


@options
class ClassOptions(MixtureOptions):
    criterion: str = option(
        "auto", "The criterion that decides: auto, dnml, dnml-soft, lsc, aic, bic, icl, sabic, caic or cv."
    )
    blrt: int | None = option(None, "Add the bootstrap likelihood-ratio test, with this many replicates (say 100).")


@options
class CommandOptions(ClassOptions, MixtureCommand):
    """A table with a row per respondent: CSV, TSV, Excel, Parquet, JSON Lines, SPSS or Stata."""
