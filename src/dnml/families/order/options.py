"""The options of `dnml order` and of its estimator."""

from dnml.interface.declaring import Sizes, leading, option, options
from dnml.interface.options import Command, OneColumn, Sizing


@options
class OrderOptions(OneColumn, Sizing):
    n_components: Sizes = leading(
        help="The orders to compare. By default from 0 to n / 5 or 10 log10 n, whichever is less.",
        default=None,
        kw_only=False,
    )
    criterion: str = option("auto", "The criterion that decides: auto (which is snml), snml-forward, aic or bic.")
    horizon: int = option(10, "Steps to forecast.")
    season: float | None = option(
        None, "The rows in a season; 0 for none. It is chosen, unless a criterion or a single order is named."
    )
    trend: bool | None = option(
        None, "Whether to fit a straight trend. It is chosen as the season is.", negative="--no-trend"
    )
    sequence: str | int | None = option(None, "The column that tells several series apart.", typed=str)


@options
class CommandOptions(OrderOptions, Command):
    """A table with its rows in time order, evenly spaced."""
