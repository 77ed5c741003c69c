"""The options that `classes` and `clusters` share."""

from dnml.interface.declaring import Names, option, options
from dnml.interface.options import Columns, SearchCommand, Sizing, Validating


@options
class MixtureOptions(Columns, Validating, Sizing):
    _heading = "Study"
    weight_kind: str = option(
        "auto", "What the weights are: counts or sampling. auto tells them apart by the rows.",
        choices=("counts", "sampling"),
    )  # fmt: skip
    select_variables: bool = option(False, "Choose the columns that separate the groups, together with their number.")
    covariates: Names = option(None, "Columns, kept out of the fit, that may predict the group (three-step method).")
    reference: int = option(0, "The group against which the covariates' odds are given.")
    outcomes: Names = option(None, "Columns, kept out of the fit, whose means to compare (three-step method).")
    compare: Names = option(None, "A column of known labels, kept out of the fit, to cross-tabulate with the groups.")


@options
class MixtureCommand(SearchCommand):
    _heading = "Study"
    weights: str | None = option(None, "A column of counts or sampling weights.", in_python="`sample_weight`")
