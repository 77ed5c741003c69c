"""The options of `dnml classes` and of its estimator."""

from dnml.interface.declaring import Names, option, options
from dnml.mixture.options import MixtureCommand, MixtureOptions


@options
class ClassOptions(MixtureOptions):
    criterion: str = option(
        "auto", "The criterion that decides: auto, dnml-traits, dnml, dnml-soft, lsc, aic, bic, icl, sabic, caic or cv."
    )
    traits: int | None = option(
        None, "Continuous traits inside the classes, from 0 (plain classes) to 3. By default the code length chooses."
    )
    ordinal: Names = option(
        None, "Answers from lowest to highest, if that is not recognised; or items whose answers sort in order.",
        syntax="Such as low,fair,top or q1:q9. Alone, it means all items.", may_be_bare=True,
    )  # fmt: skip
    blrt: int | None = option(None, "Add the bootstrap likelihood-ratio test, with this many replicates (say 100).")


@options
class CommandOptions(ClassOptions, MixtureCommand):
    """A table with a row per respondent: CSV, TSV, Excel, Parquet, JSON Lines, SPSS or Stata."""
