"""What the search from many starts needs of a learner, and nothing else."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Generic, Protocol, TypeVar

from numpy.random import Generator

from dnml.arrays import Floats
from dnml.numerics.stop import Stop
from dnml.search.contract import Criteria, FitScores, Size


class Fit(Protocol):
    """An immutable state of a learner."""

    @property
    def size(self) -> Size: ...

    @property
    def losses(self) -> tuple[float, ...]:
        """What the learner minimises, then any other measure whose leaders should be kept."""

    @property
    def converged(self) -> bool: ...


F = TypeVar("F", bound=Fit)
Losses = Mapping[str, Sequence[float]]
"""For each variant at one size, the least of each of its fits' `losses`."""


class IterativeLearner(ABC, Generic[F]):
    """A kind of model, bound to prepared data. Methods are pure: threads call them at the same time.

    What it shares with a `Family` means the same here.
    """

    criteria: Criteria
    fit_criteria: tuple[str, ...] = ()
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
    """How many runs go on after each round of successive halving but the last."""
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
        """Learn for one round of successive halving. The last, round `len(survivors)`, runs to convergence."""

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
        return False

    def next_size(self, k: int) -> int:
        """The next size on the path. Sizes between two of them are fitted only near the best."""
        return k + 1

    def variants_at(self, k: int, losses_below: Losses) -> Sequence[str]:
        """Those worth fitting at `k`, given the losses at the size below."""
        return self.variants

    def contenders(self, k: int, losses: Losses) -> Sequence[str]:
        """Given those losses at `k`, the variants that get starts of their own next. The rest follow the best fit."""
        return self.variants

    def decide(self, winners: Mapping[str, F]) -> tuple[str, str]:
        return next(iter(self.criteria)), ""

    def subsample(self, rng: Generator) -> "IterativeLearner[F]":
        return next(self.folds(5, rng))[0]

    def overlap(self, fit: F, other: "IterativeLearner[F]", other_fit: F) -> Floats | None:
        return None

    def folds(self, count: int, rng: Generator) -> Iterator[tuple["IterativeLearner[F]", Callable[[F], float]]]:
        """For cross-validation: the family on each training part, and the held-out loss of its fits."""
        raise NotImplementedError(f"{type(self).__name__} has no cross-validation")
