"""The options of `dnml regress` and of its estimators."""

from dnml.interface.declaring import Names, option, options
from dnml.interface.options import Columns, Repeating, SearchCommand, Sizing

MIXTURE, TWO_PART, ULNML, LNML_LASSO = METHODS = ("mixture", "two-part", "ulnml", "lnml-lasso")
PENALTIES = ("one", "each")


@options
class SubsetOptions(Columns, Repeating, Sizing):
    method: str = option(
        MIXTURE, "mixture selects as two-part does, and predicts by averaging over subsets.",
        choices=(MIXTURE, TWO_PART), parse=str.lower,
    )  # fmt: skip
    criterion: str = option("auto", "The criterion that decides: auto, two-part, ebic, bic or aic.")
    categories: Names = option(None, "Columns of numbers that are codes for categories. Text is taken so without this.")


@options
class RegressionOptions(SubsetOptions):
    method: str = option(
        MIXTURE,
        "mixture selects as two-part does, and predicts by averaging over subsets. ulnml is as published, and "
        "lnml-lasso is adapted from a published method.",
        choices=METHODS, parse=str.lower,
    )  # fmt: skip
    penalties: str = option(
        "one", "For lnml-lasso: one penalty for all coefficients, or one for each, which overfits.",
        choices=PENALTIES, parse=str.lower,
    )  # fmt: skip


@options
class CommandOptions(RegressionOptions, SearchCommand):
    """A table with a row per sample."""

    target: str | None = option(
        None, "The column to predict. If it has two values, the regression is logistic.", in_python="`y`"
    )
