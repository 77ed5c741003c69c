"""How many groups does the data support? An answer by minimum description length."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dnml import codes, datasets
    from dnml.errors import InputError
    from dnml.estimators.classes import LatentClassModel
    from dnml.estimators.clusters import GaussianMixture
    from dnml.report.selection import Selection

__version__ = "0.1.0"

__all__ = ["GaussianMixture", "InputError", "LatentClassModel", "Selection", "codes", "datasets"]

# Loaded on first use, so that `dnml --help` waits for neither numba nor scikit-learn.
_HOMES = {
    "GaussianMixture": "dnml.estimators.clusters",
    "InputError": "dnml.errors",
    "LatentClassModel": "dnml.estimators.classes",
    "Selection": "dnml.report.selection",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    if name in __all__:
        return import_module(f"dnml.{name}")
    raise AttributeError(f"module 'dnml' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
