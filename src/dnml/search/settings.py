"""What a user can ask of the search."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

from dnml.errors import InputError

MOST_GROUPS = 1_000
MOST_STARTS = 100_000


class Progress(NamedTuple):
    k: int
    """The size that is being fitted."""
    last: int
    """Where the search will end, as far as it can tell by now."""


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

    def __post_init__(self) -> None:
        _require("The number of starts", self.starts, 1, MOST_STARTS)
        _require("The number of folds", self.folds, 2, 100)
        _require("The seed", self.seed, 0, 2**128)
        if self.jobs is not None and not (isinstance(self.jobs, Integral) and self.jobs != 0):
            raise InputError(f"The number of jobs must be 1 or more, or -1 for all cores; got {self.jobs!r}.")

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
        _require("The number of groups", k, 0, MOST_GROUPS)
        sizes.add(int(k))
    if not sizes:
        raise InputError("The range of sizes is empty. Give the smaller number first.")
    return tuple(sorted(sizes))


def _require(what: str, value: object, least: int, most: int) -> None:
    if value is None:
        return
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"{what} must be a whole number of at least {max(least, 0)}; got {value!r}.")
    if int(value) > most:
        raise InputError(f"{what} can be at most {most:,}; got {int(value):,}.")
