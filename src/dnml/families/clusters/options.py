"""The options of `dnml clusters` and of its estimator."""

from dnml.interface.declaring import Names, option, options
from dnml.mixture.options import MixtureCommand, MixtureOptions

_FORMS = (
    "full", "proportional", "tied", "diagonal", "proportional-diagonal", "tied-diagonal", "spherical", "tied-spherical",
)  # fmt: skip


@options
class ClusterOptions(MixtureOptions):
    criterion: str = option(
        "auto",
        "auto, which is dnml-groups, counts groups of components. These count the components: dnml, dnml-soft, "
        "dnml-robust, dnml-published, lsc, aic, bic, icl, sabic, caic and cv.",
    )
    covariance: str = option(
        "auto",
        f"auto, factors, or any of {', '.join(_FORMS)}, with commas between. mclust's names work too.",
        choices=_FORMS,
    )
    transforms: bool | None = option(
        None,
        "Let the code length choose a power or logarithm for each skewed column. By default it does, unless a "
        "criterion, a covariance or a single size is named.",
        "--transforms", "--transform", negative="--no-transforms",
    )  # fmt: skip
    adjust: str | int | None = option(
        None, "A column of batches. Each gets a shift, fitted with the groups.", typed=str
    )
    blrt: int | None = option(None, "Add the bootstrap likelihood-ratio test, with this many replicates (say 100).")
    outliers: bool = option(False, "Let the code length choose a background component for outliers.")
    categories: Names = option(None, "Columns to model as categories beside the measurements.")
    counts: Names = option(None, "Columns to model as Poisson counts beside the measurements.")


@options
class CommandOptions(ClusterOptions, MixtureCommand):
    """A table with a row per sample: CSV, TSV, Excel, Parquet, JSON Lines, SPSS or Stata."""
