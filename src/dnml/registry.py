"""The one list of families, and the only place that imports by name.

A family NAME lives in `dnml.families.NAME`. Nothing of it loads before it is asked for, so `dnml --help` stays quick.
"""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Literal, NamedTuple


class Listed(NamedTuple):
    question: str
    estimators: tuple[str, ...]


FAMILIES = {
    "classes": Listed("How many latent classes are in a table of categories?", ("LatentClassModel",)),
    "clusters": Listed("How many clusters are in a table of measurements?", ("GaussianMixture",)),
    "topics": Listed("How many topics are in a corpus?", ("TopicModel",)),
    "blocks": Listed("How many blocks or communities are in a network?", ("BlockModel",)),
    "rank": Listed(
        "How many factors are in a matrix or tensor?",
        ("PCA", "CCA", "NMF", "ConvolutiveNMF", "TensorFactorization", "BooleanFactorization"),
    ),
    "regress": Listed("Which variables predict a target?", ("SparseRegression", "SparseClassifier")),
    "dependencies": Listed("Which variables depend on each other directly?", ("GraphicalModel",)),
    "histogram": Listed("How many bins does a column deserve?", ("Histogram",)),
    "order": Listed("How many lags does a time series need?", ("Autoregression",)),
    "changes": Listed("How many change points does a time series have, and where?", ("ChangePoints",)),
    "states": Listed("How many hidden states do sequences or a panel move between?", ("HiddenMarkovModel",)),
    "distribution": Listed("Which distribution describes a column?", ("Distribution",)),
}


def part_of(family: str, part: Literal["options", "command", "estimator", "analysis", "rehearsal"]) -> ModuleType:
    return import_module(f"dnml.families.{family}.{part}")


def head_start_of(family: str) -> str | None:
    """The module that a second process runs during a first run, where compiling takes long enough to share it."""
    name = f"dnml.families.{family}.head_start"
    return name if find_spec(name) else None
