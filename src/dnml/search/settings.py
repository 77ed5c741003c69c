"""What a user can ask of the search."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, NamedTuple, Protocol

from dnml.errors import InputError

MOST_GROUPS = 1_000
MOST_STARTS = 100_000


class Progress(NamedTuple):
    k: int
    """The size that is being fitted."""
    last: int
    """Where the search will end, as far as it can tell by now."""
    stage: str = "Fitting K ="


class Store(Protocol):
    """Where a search keeps its finished sizes."""

    def load(self, key: str) -> Any: ...

    def save(self, key: str, state: Any) -> None: ...


@dataclass(frozen=True)
class Settings:
    sizes: tuple[int, ...] | None = None
    """In rising order. None widens the range until the curve has turned."""
    criterion: str = "auto"
    starts: int | None = None
    seed: int = 0
    jobs: int | None = None
    folds: int | None = None
    progress: Callable[[Progress], None] | None = None
    resamples: int | None = None
    scheduler: str | None = None
    time_limit: float | None = None
    """Seconds from when the settings were first made."""
    store: Store | None = None
    on_search: Callable[[], None] | None = None
    """Called when the data are prepared, and a search begins."""
    began: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        _require("The number of starts (--starts)", self.starts, 1, MOST_STARTS)
        _require("The number of folds (--cv)", self.folds, 2, 100)
        _require("The number of resamples (--resamples)", self.resamples, 1, 10_000)
        if self.time_limit is not None and not (isinstance(self.time_limit, Real) and self.time_limit > 0):
            raise InputError(
                f"The time limit (--time-limit) must be a positive number of seconds; got {self.time_limit!r}."
            )
        _require("The seed (--seed)", self.seed, 0, 2**128)
        if self.jobs is not None and not (isinstance(self.jobs, Integral) and self.jobs != 0):
            raise InputError(f"The number of jobs (--jobs) must be 1 or more, or -1 for all cores; got {self.jobs!r}.")

    @property
    def deadline(self) -> float:
        return self.began + (self.time_limit or float("inf"))

    @property
    def threads(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        if self.jobs is None:
            return cores
        return min(int(self.jobs), 256) if self.jobs > 0 else max(1, cores + 1 + int(self.jobs))


def sizes_from(asked: int | Iterable[int] | None) -> tuple[int, ...] | None:
    """One number of groups, several, or None for an open range."""
    if asked is None:
        return None
    sizes = set()
    for k in asked if isinstance(asked, Iterable) and not isinstance(asked, str) else [asked]:
        _require("The number of groups (--k)", k, 0, MOST_GROUPS)
        sizes.add(int(k))
    if not sizes:
        raise InputError("The range of sizes (--k) is empty. Give the smaller number first.")
    return tuple(sorted(sizes))


def possible_sizes(asked: Sequence[int], possible: Sequence[int]) -> list[int]:
    """Those asked for that the data allow."""
    if not (sizes := [k for k in asked if k in possible]):
        raise InputError(f"K = {asked[0]} is impossible: {allowed(possible)}. Change --k, or leave it out.")
    return sizes


def allowed(possible: Sequence[int]) -> str:
    return f"these data allow K from {possible[0]} to {possible[-1]:,}"


def _require(what: str, value: object, least: int, most: int) -> None:
    if value is None:
        return
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"{what} must be a whole number of at least {max(least, 0)}; got {value!r}.")
    if int(value) > most:
        raise InputError(f"{what} can be at most {most:,}; got {int(value):,}.")
