"""The options of `dnml changes` and of its estimator."""

from dnml.interface.declaring import Names, Sizes, leading, option, options
from dnml.interface.options import Columns, Command, Sizing


@options
class ChangeOptions(Columns, Sizing):
    n_components: Sizes = leading(
        help="The numbers of changes to compare. By default, any number.", default=None, kw_only=False
    )
    criterion: str = option("auto", "The criterion that decides: auto, mdl, or mdl-coarse for the outline alone.")
    season: float | None = option(
        None, "The rows in a season, which is taken out first; 0 for none. By default it is chosen."
    )
    categories: Names = option(None, "Columns whose numbers stand for categories.")


@options
class CommandOptions(ChangeOptions, Command):
    """A table with its rows in time order. Its columns hold measurements, counts or categories."""
