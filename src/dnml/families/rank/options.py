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
class PCAOptions(_Factors):
    noise: str = option(
        "auto",
        "For PCA, equal (one noise level) or unequal (one per column); auto takes the shorter code. For NMF and "
        "tensors, gaussian or poisson; auto takes whole numbers as counts, unless they vary less than counts do.",
        choices=("equal", "unequal", "gaussian", "poisson"), parse=str.lower,
    )  # fmt: skip


@options
class CCAOptions(_Factors):
    second_view: Names = option(None, "For CCA, the columns to relate to the others.", syntax="Such as a,b,c or y1:y9.")


@options
class BooleanOptions(Starting, _Factors):
    pass


@options
class NMFOptions(BooleanOptions, PCAOptions):
    pass


@options
class ConvolutiveOptions(BooleanOptions):
    max_width: int = option(12, "For convolutive NMF, the most rows that a motif may span.")


@options
class RankOptions(ConvolutiveOptions, CCAOptions, NMFOptions):
    model: str | None = option(
        None, "pca (the default for a matrix), cca, nmf, convolutive, tensor or boolean.", choices=tuple(MODELS),
        parse=str.lower, in_python={name: f"`dnml.{estimator}`" for name, estimator in MODELS.items()},
    )  # fmt: skip


@options
class CommandOptions(SearchCommand, RankOptions):
    """A table, or a .npy, .npz or .mtx file, with a row per sample."""
