"""The options of `dnml histogram` and of its estimator."""

from dnml.interface.declaring import option, options
from dnml.interface.options import Command, OneColumn, Sizing


@options
class HistogramOptions(OneColumn, Sizing):
    criterion: str = option("auto", "The criterion that decides: nml is the only one.")
    equal_width: bool = option(False, "Give all bins one width.")
    precision: float | None = option(
        None, "The coarsest rounding of the values, such as 1 or 0.5. By default it is chosen; 0 allows for no heaps."
    )


@options
class CommandOptions(HistogramOptions, Command):
    """A table with a column of numbers."""
