"""What `select` needs of a family, and nothing else."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, Literal, NamedTuple, TypeVar

from numpy.random import Generator

from dnml.arrays import Floats
from dnml.records import stored
from dnml.search.settings import Settings
from dnml.search.workers import Workers

T = TypeVar("T")
CROSS_VALIDATION = "cv"
Criteria = Mapping[str, Literal["nats", "deviance"]]
"""In the order of the table, each with its scale. A deviance is -2 ln L + penalty, or twice the nats."""


def nats(*names: str) -> dict[str, Literal["nats", "deviance"]]:
    return dict.fromkeys(names, "nats")


def deviances(*names: str) -> dict[str, Literal["nats", "deviance"]]:
    return dict.fromkeys(names, "deviance")


@stored("size")
class Size(NamedTuple):
    """A point of the search: a number of groups and, where a family has several, a form of model."""

    k: int
    variant: str = ""


class FitFailed(Exception):
    """This size cannot be fitted. The message is shown in its row, and the search goes on."""


@stored("assessment")
@dataclass(frozen=True)
class FitScores:
    """One fit as it appears in the table."""

    scores: Mapping[str, float]
    """By criterion; smaller is better. A score that is not finite is left out of the table."""
    log_likelihood: float
    parameters: int | None = None
    occupied: int | None = None
    """Groups that hold at least one row, in a family whose groups can be empty."""
    terms: Mapping[str, float] = field(default_factory=dict)
    """The parts of the family's main code length."""
    details: Mapping[str, float] = field(default_factory=dict)
    """Further columns of the table."""


@stored("candidate")
@dataclass(frozen=True)
class Candidate(Generic[T]):
    size: Size
    fit: T
    """Whatever the family needs to go on from here. `select` never looks inside."""
    scored: FitScores
    converged: bool | None = None
    starts: int | None = None
    starts_at_best: int | None = None

    @property
    def occupied(self) -> int:
        return self.size.k if self.scored.occupied is None else self.scored.occupied

    def score(self, criterion: str) -> float:
        value = self.scored.scores.get(criterion, math.inf)
        return value if math.isfinite(value) else math.inf

    def with_scores(self, scores: Mapping[str, float]) -> "Candidate[T]":
        return replace(self, scored=replace(self.scored, scores={**self.scored.scores, **scores}))


def best(candidates: Iterable[Candidate[T]], criterion: str) -> Candidate[T] | None:
    """The lowest finite score. A fit with an empty group wins only if all have one; ties go to the smaller."""
    scored = [candidate for candidate in candidates if candidate.score(criterion) < math.inf]
    return min(scored, key=lambda c: (c.occupied < c.size.k, c.score(criterion), c.size.k), default=None)


@dataclass(frozen=True)
class Explored(Generic[T]):
    candidates: Sequence[Candidate[T]]
    possible: Sequence[int] | None
    """The sizes that the data allow, rising. None if sizes cannot be asked for, so that no edge is flagged."""
    failures: Mapping[Size, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    is_partial: bool = False
    """The time limit cut the exploration short."""
    beside: Sequence[Candidate[T]] = ()
    """Variants that are drawn for comparison, and never chosen."""
    choices: Mapping[str, int] = field(default_factory=dict)
    """What a criterion would choose if it were asked for, where it would then see other candidates than these."""


class Family(ABC, Generic[T]):
    """A kind of model, bound to prepared data. It proposes candidates, and `select` does the rest."""

    criteria: Criteria
    fit_criteria: Sequence[str] = ()
    """Those that follow from a row's log-likelihood and parameters, and so must describe its variant."""
    variants: Sequence[str] = ()
    """The forms of model, if they have an order of their own."""
    supports: frozenset[str] = frozenset()
    """Of "folds", "resamples", "starts", "scheduler" and "time_limit", the settings that it follows.

    One that does not follow the time limit is abandoned when that passes.
    """
    resample_stream: tuple[int, ...] = ()
    """Sets the seeds of resamples apart from those of `explore`."""

    @abstractmethod
    def explore(self, settings: Settings, workers: Workers) -> Explored[T]:
        """The family's own algorithm, with its stopping rule and checkpoints."""

    def decide(self, winners: Mapping[str, T]) -> tuple[str, str]:
        """The rule behind `auto`: the criterion to follow, and a note for the user (or "")."""
        return next(iter(self.criteria)), ""

    def reports_likeliest(self, size: Size) -> bool:
        """Whether to report the likeliest fit of the chosen size, and not the one that scores best."""
        return False

    def subsample(self, rng: Generator) -> "Family[T] | int":
        """The family on a random four fifths of the data, or the answer if those hold nothing to fit.

        Drawing with replacement would make false ties.
        """
        raise NotImplementedError

    def overlap(self, fit: T, other: "Family[T]", other_fit: T) -> Floats | None:
        """How much data each reported group of `fit` (a row) shares with each group of a fit to a subsample."""
        return None
