"""How many groups does the data support? An answer by minimum description length."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dnml.moved import answer_to_old_names as _answer_to_old_names
from dnml.registry import FAMILIES as _FAMILIES
from dnml.version import __version__ as __version__

if TYPE_CHECKING:
    from dnml import codes as codes
    from dnml import datasets as datasets
    from dnml import online as online
    from dnml.errors import InputError as InputError
    from dnml.families.blocks.estimator import BlockModel as BlockModel
    from dnml.families.changes.estimator import ChangePoints as ChangePoints
    from dnml.families.classes.estimator import LatentClassModel as LatentClassModel
    from dnml.families.clusters.estimator import GaussianMixture as GaussianMixture
    from dnml.families.dependencies.estimator import GraphicalModel as GraphicalModel
    from dnml.families.distribution.estimator import Distribution as Distribution
    from dnml.families.histogram.estimator import Histogram as Histogram
    from dnml.families.order.estimator import Autoregression as Autoregression
    from dnml.families.rank.estimator import CCA as CCA
    from dnml.families.rank.estimator import NMF as NMF
    from dnml.families.rank.estimator import PCA as PCA
    from dnml.families.rank.estimator import BooleanFactorization as BooleanFactorization
    from dnml.families.rank.estimator import ConvolutiveNMF as ConvolutiveNMF
    from dnml.families.rank.estimator import TensorFactorization as TensorFactorization
    from dnml.families.regress.estimator import SparseClassifier as SparseClassifier
    from dnml.families.regress.estimator import SparseRegression as SparseRegression
    from dnml.families.states.estimator import HiddenMarkovModel as HiddenMarkovModel
    from dnml.families.topics.estimator import TopicModel as TopicModel
    from dnml.interface.estimator import load as load
    from dnml.report.selection import Selection as Selection


# Loaded on first use, so that `dnml --help` waits for neither numba nor scikit-learn.
_HOMES = {
    **{name: f"dnml.families.{family}.estimator" for family, listed in _FAMILIES.items() for name in listed.estimators},
    "InputError": "dnml.errors",
    "Selection": "dnml.report.selection",
    "load": "dnml.interface.estimator",
}
_MODULES = ("codes", "datasets", "online")

__all__ = sorted([*_HOMES, *_MODULES])
_answer_to_old_names()


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    if name in _MODULES:
        return import_module(f"dnml.{name}")
    raise AttributeError(f"module 'dnml' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
