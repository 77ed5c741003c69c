"""What the search needs from a model family, and nothing else."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from dnml.arrays import Floats, Ints
from dnml.records import stored

Stop = NDArray[np.uint8]
"""One flag that a kernel can read. Once `stop[0]` is set, return soon; the result is thrown away."""

CROSS_VALIDATION = "cv"


def never_stop() -> Stop:
    return np.zeros(1, np.uint8)


def four_fifths(rows: int, rng: Generator) -> Ints:
    """The rows of a resample, in order."""
    return np.sort(rng.permutation(rows)[rows // 5 :])


@stored("size")
class Size(NamedTuple):
    """A point of the search: a number of groups and, where a family has several, a form of model."""

    k: int
    variant: str = ""


class Fit(Protocol):
    """An immutable state of a learner."""

    @property
    def size(self) -> Size: ...

    @property
    def losses(self) -> tuple[float, ...]:
        """What the learner minimises, then any other measure whose leaders should survive the race."""

    @property
    def converged(self) -> bool: ...


F = TypeVar("F", bound=Fit)


class FitFailed(Exception):
    """This size cannot be fitted. The message is shown in its row, and the search goes on."""


@stored("assessment")
@dataclass(frozen=True)
class FitScores:
    """One fit as it appears in the table."""

    scores: Mapping[str, float]
    """By criterion; smaller is better. A score that is not finite is left out of the table."""
    log_likelihood: float
    parameters: int
    occupied: int
    """Groups that hold at least one row."""
    terms: Mapping[str, float] = field(default_factory=dict)
    """The parts of the family's main code length."""
    details: Mapping[str, float] = field(default_factory=dict)
    """Further columns of the table."""


class IterativeLearner(ABC, Generic[F]):
    """A kind of model, bound to prepared data. Methods are pure: threads call them at the same time."""

    criteria: tuple[str, ...]
    """In the order of the table."""
    fit_criteria: tuple[str, ...] = ()
    """Those that follow from a row's log-likelihood and parameters, and so must describe its variant."""
    watched: tuple[str, ...] = ("dnml",)
    """The curves that `auto` reads. The range widens until they have turned."""
    variants: tuple[str, ...] = ("",)
    smallest: int = 1
    largest: int
    """The largest size that the data allow."""
    ceiling: int = 100
    """Where a range that was not given stops widening."""
    least_top: int = 0
    """And how far it goes at least, if something other than the search says that larger sizes are plausible."""
    survivors: tuple[int, ...] = ()
    """How many runs go on after each round of the race but the last."""
    tie: float = 0.01
    """Converged runs whose losses differ by less have found the same optimum."""

    @abstractmethod
    def starts(self, size: Size) -> int:
        """The number of fresh starts when the user names none."""

    @abstractmethod
    def start(self, size: Size, number: int, rng: Generator) -> F:
        """A fresh start. `number` counts from 0, so that a family can vary its method."""

    @abstractmethod
    def adapt(self, fit: F, size: Size, rng: Generator) -> list[F]:
        """Starts for `size` made from a fit of a smaller or larger size, or of another variant."""

    @abstractmethod
    def improve(self, fit: F, round_: int, stop: Stop) -> F:
        """Learn for one round of the race. The last, round `len(survivors)`, runs to convergence."""

    @abstractmethod
    def assess(self, fit: F, stop: Stop) -> FitScores:
        """Score a finished fit by every criterion."""

    def finish(self, fit: F, stop: Stop) -> F:
        """Work that only the winners of a size deserve, such as moving from a sample to all the rows."""
        return fit

    def costly_scores(self, fit: F, stop: Stop) -> Mapping[str, float]:
        """Criteria that are computed only for the fit with the best first criterion at each k."""
        return {}

    def reports_likeliest(self, size: Size) -> bool:
        """Whether to report the likeliest fit of the chosen size, and not the one that scores best."""
        return False

    def next_size(self, k: int) -> int:
        """The next size that the search climbs to. Sizes between rungs are fitted only near the best."""
        return k + 1

    def decide(self, winners: Mapping[str, F]) -> tuple[str, str]:
        """The rule behind `auto`: the criterion to follow, and a note for the user (or "")."""
        return self.criteria[0], ""

    def subsample(self, rng: Generator) -> "IterativeLearner[F]":
        """The family on a random four fifths of the data. Drawing with replacement would make false ties."""
        return next(self.folds(5, rng))[0]

    def overlap(self, fit: F, other: "IterativeLearner[F]", other_fit: F) -> Floats | None:
        """How much of the data each group of `fit` shares with each group of a fit to a subsample."""
        return None

    def folds(self, count: int, rng: Generator) -> Iterator[tuple["IterativeLearner[F]", Callable[[F], float]]]:
        """For cross-validation: the family on each training part, and the held-out loss of its fits."""
        raise NotImplementedError(f"{type(self).__name__} has no cross-validation")
