"""The options of `dnml states` and of its estimator."""

from dnml.interface.declaring import Names, option, options
from dnml.interface.options import Columns, Command, Sizing, Starting

_FORMS = ("full", "tied", "diagonal", "tied-diagonal", "spherical", "tied-spherical")


@options
class StateOptions(Columns, Starting, Sizing):
    criterion: str = option("auto", "The criterion that decides: auto (which is dnml-soft), dnml, aic or bic.")
    sequence: str | int | None = option(
        None, "The column that tells the sequences apart, such as the person in a panel.", typed=str
    )
    covariance: str = option("auto", f"Of the measurements: auto, or one of {', '.join(_FORMS)}.", choices=_FORMS)
    mixtures: bool | None = option(
        None,
        "Let the code length give a state several components, for a skew or for items that depend on each other. "
        "By default it does, unless a single size is named.",
        negative="--no-mixtures",
    )
    autoregression: bool | None = option(
        None,
        "Let the code length carry a share of each measurement over to the next row. "
        "By default it does, unless a single size is named.",
        negative="--no-autoregression",
    )
    categories: Names = option(None, "Columns of numbers to model as categories.")
    counts: Names = option(None, "Columns to model as Poisson counts. By default the code length chooses.")
    measurements: Names = option(None, "Columns to model as Gaussian, however few their values.")


@options
class CommandOptions(StateOptions, Command):
    """A table with a row for each time, in order, or for each sequence and time."""
