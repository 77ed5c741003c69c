"""The options of `dnml order` and of its estimator."""

from dnml.interface.declaring import Sizes, option, options
from dnml.interface.options import Command, OneColumn, Sizing


@options
class OrderOptions(OneColumn, Sizing):
    n_components: Sizes = option(
        None, "The orders to compare. By default from 0 to n / 5 or 10 log10 n, whichever is less.", kw_only=False
    )
    criterion: str = option("auto", "The criterion that decides: auto (which is snml), snml-forward, aic or bic.")
    horizon: int = option(10, "Steps to forecast.")


@options
class CommandOptions(OrderOptions, Command):
    """A table with its rows in time order, evenly spaced."""
