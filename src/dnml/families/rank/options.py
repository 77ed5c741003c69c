"""The options of `dnml rank` and of its estimators."""

from dnml.interface.declaring import Names, option, options
from dnml.interface.options import Columns, Repeating, SearchCommand, Sizing, Starting

MODELS = {
    "pca": "PCA", "cca": "CCA", "nmf": "NMF", "convolutive": "ConvolutiveNMF", "tensor": "TensorFactorization",
    "boolean": "BooleanFactorization",
}  # fmt: skip


@options
class _Factors(Columns, Repeating, Sizing):
    pass


@options
class _Noisy(_Factors):
    noise: str = option(
        "auto",
        "For PCA, equal (one noise level) or unequal (one per column); auto takes the shorter code. For NMF and "
        "tensors, gaussian or poisson; auto takes whole numbers as counts, unless they vary less than counts do.",
        choices=("equal", "unequal", "gaussian", "poisson"), parse=str.lower,
    )  # fmt: skip


@options
class PCAOptions(_Noisy):
    rotation: str = option(
        "varimax", "For PCA's loadings: varimax, none, or oblimin or promax, which let the factors correlate.",
        choices=("varimax", "oblimin", "promax", "none"), parse=str.lower,
    )  # fmt: skip
    correlations: str = option(
        "pearson", "For PCA: pearson, or polychoric for ratings and yes/no items.", choices=("pearson", "polychoric"),
        parse=str.lower,
    )  # fmt: skip
    n: int | None = option(None, "For PCA of a correlation or covariance matrix, the number of samples behind it.")
    weights: str | None = option(None, "For PCA, a column of counts or sampling weights.")
    weight_kind: str = option(
        "auto", "What the weights are: counts or sampling. auto tells them apart by the rows.",
        choices=("counts", "sampling"),
    )  # fmt: skip


@options
class CCAOptions(_Factors):
    second_view: Names = option(None, "For CCA, the columns to relate to the others.", syntax="Such as a,b,c or y1:y9.")


@options
class BooleanOptions(Starting, _Factors):
    pass


@options
class NMFOptions(BooleanOptions, _Noisy):
    pass


@options
class ConvolutiveOptions(BooleanOptions):
    max_width: int = option(12, "For convolutive NMF, the most rows that a motif may span.")


@options
class RankOptions(ConvolutiveOptions, CCAOptions, NMFOptions, PCAOptions):
    model: str | None = option(
        None, "pca (the default for a matrix), cca, nmf, convolutive, tensor or boolean.", choices=tuple(MODELS),
        parse=str.lower, in_python={name: f"`dnml.{estimator}`" for name, estimator in MODELS.items()},
    )  # fmt: skip


@options
class CommandOptions(SearchCommand, RankOptions):
    """A table, or a .npy, .npz or .mtx file, with a row per sample."""
