"""The options of `dnml distribution` and of its estimator."""

from dnml.interface.declaring import Names, leading, option, options
from dnml.interface.options import Choosing, Command, OneColumn


def _split(typed: tuple[str, ...]) -> list[str]:
    return [word.strip() for entry in typed for word in entry.split(",")]


@options
class DistributionOptions(OneColumn, Choosing):
    families: Names = leading(
        help="Compare only some of normal, laplace, student-t, exponential, gamma, weibull, log-normal, beta, "
        "power-law, poisson, geometric, negative-binomial, zero-inflated-poisson, zero-inflated-negative-binomial and "
        "discrete-power-law.",
        default=None, kw_only=False, parse=_split,
    )  # fmt: skip
    criterion: str = option("auto", "The criterion that decides: auto (which is nml), aic or bic.")


@options
class CommandOptions(DistributionOptions, Command):
    """A table with a column of numbers."""

    weights: str | None = option(
        None, "For a frequency table: the column that says how often each value occurs.", in_python="`sample_weight`"
    )
