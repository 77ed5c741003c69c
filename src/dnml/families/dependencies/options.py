"""The options of `dnml dependencies` and of its estimator."""

from dnml.interface.declaring import option, options
from dnml.interface.options import Choosing, Columns, Command, Repeating

METHODS = ("two-part", "lnml-pairwise", "ulnml", "lnml-lasso")
PENALTIES = ("one", "each")


@options
class DependencyOptions(Columns, Repeating, Choosing):
    method: str = option(
        "two-part",
        "two-part finds edges; lnml-pairwise predicts better from few rows. ulnml and lnml-lasso are published.",
        choices=METHODS, parse=str.lower,
    )  # fmt: skip
    penalties: str = option(
        "one", "For lnml-lasso: one penalty for all edges, or one for each, as published, which overfits.",
        choices=PENALTIES, parse=str.lower,
    )  # fmt: skip
    criterion: str = option("auto", "The criterion that decides: auto (the method's own code length), ebic or bic.")


@options
class CommandOptions(DependencyOptions, Command):
    """A table of measurements with a row per sample."""
