"""How many groups does the data support? An answer by minimum description length."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dnml.families import FAMILIES as _FAMILIES

if TYPE_CHECKING:
    from dnml import codes as codes
    from dnml import datasets as datasets
    from dnml import online as online
    from dnml.errors import InputError as InputError
    from dnml.estimators.base import load as load
    from dnml.estimators.blocks import BlockModel as BlockModel
    from dnml.estimators.classes import LatentClassModel as LatentClassModel
    from dnml.estimators.clusters import GaussianMixture as GaussianMixture
    from dnml.estimators.dependencies import GraphicalModel as GraphicalModel
    from dnml.estimators.distribution import Distribution as Distribution
    from dnml.estimators.histogram import Histogram as Histogram
    from dnml.estimators.order import Autoregression as Autoregression
    from dnml.estimators.rank import CCA as CCA
    from dnml.estimators.rank import NMF as NMF
    from dnml.estimators.rank import PCA as PCA
    from dnml.estimators.rank import BooleanFactorization as BooleanFactorization
    from dnml.estimators.rank import ConvolutiveNMF as ConvolutiveNMF
    from dnml.estimators.rank import TensorFactorization as TensorFactorization
    from dnml.estimators.regress import SparseRegression as SparseRegression
    from dnml.estimators.topics import TopicModel as TopicModel
    from dnml.report.selection import Selection as Selection

__version__ = "0.2.0"

# Loaded on first use, so that `dnml --help` waits for neither numba nor scikit-learn.
_HOMES = {
    **{name: f"dnml.estimators.{family}" for family, listed in _FAMILIES.items() for name in listed.estimators},
    "InputError": "dnml.errors",
    "Selection": "dnml.report.selection",
    "load": "dnml.estimators.base",
}
_MODULES = ("codes", "datasets", "online")

__all__ = sorted([*_HOMES, *_MODULES])


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    if name in _MODULES:
        return import_module(f"dnml.{name}")
    raise AttributeError(f"module 'dnml' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
