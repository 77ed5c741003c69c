"""Many starts at once: run all briefly, drop the poor ones, finish the rest."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Generic

import numpy as np

from dnml.numerics.stop import Stop
from dnml.records import stored
from dnml.search.contract import FitFailed, Size
from dnml.search.learner import F, IterativeLearner
from dnml.search.workers import Workers

NUMERICAL_FAILURES = (FitFailed, FloatingPointError, np.linalg.LinAlgError)


@stored("run")
@dataclass(frozen=True)
class Run(Generic[F]):
    fit: F
    copies: int = 1
    """How many starts ended at this optimum."""


@stored("standing")
@dataclass(frozen=True)
class BestRuns(Generic[F]):
    """All that is known about one size: the leader under each loss, or why there is none."""

    leaders: Sequence[Run[F]] = field(default_factory=list)
    starts: int = 0
    failure: str = ""


Entry = tuple[Size, Callable[[], Sequence[F]]]
"""A size, and a task that makes starts for it."""


def successive_halving(
    learner: IterativeLearner[F], entries: Sequence[Entry[F]], workers: Workers
) -> dict[Size, BestRuns[F]]:
    """Runs compete only within their size; the sizes share the workers."""
    failures = {size: "no start gave a usable fit" for size, _ in entries}

    def heat(round_: int, runs: Sequence[Run[F]]) -> dict[Size, list[Run[F]]]:
        results = workers.map(partial(_advance, learner, round_, workers.stop), [run.fit for run in runs])
        fields: dict[Size, list[Run[F]]] = {}
        for run, result in zip(runs, results, strict=True):
            if isinstance(result, str):
                failures[run.fit.size] = result
            elif math.isfinite(result.losses[0]):
                fields.setdefault(run.fit.size, []).append(replace(run, fit=result))
        return fields

    # One entry may make several starts. Making them all first lets each run on any worker.
    made = workers.map(_make, [make for _, make in entries])
    failures |= {size: fits for (size, _), fits in zip(entries, made, strict=True) if isinstance(fits, str)}
    fields = heat(0, [Run(fit) for fits in made if not isinstance(fits, str) for fit in fits])
    starts = {size: len(runs) for size, runs in fields.items()}
    for round_, places in enumerate(learner.survivors, start=1):
        # More starts earn more places, so that asking for more always helps.
        going_on = [
            run
            for size, runs in fields.items()
            for run in leaders(runs, max(places, starts[size] // 3**round_), learner.tie)
        ]
        fields = heat(round_, going_on)
    return {
        size: BestRuns(leaders(fields[size], 1, learner.tie), starts[size])
        if size in fields
        else BestRuns(failure=failure)
        for size, failure in failures.items()
    }


def combine(old: BestRuns[F], new: BestRuns[F], tie: float) -> BestRuns[F]:
    best = leaders([*old.leaders, *new.leaders], 1, tie)
    return BestRuns(best, old.starts + new.starts, "" if best else old.failure or new.failure)


def leaders(runs: Iterable[Run[F]], places: int, tie: float) -> list[Run[F]]:
    """The best `places` distinct runs by the learner's own loss, then the best by each other loss."""
    distinct: list[Run[F]] = []
    for run in sorted(runs, key=lambda run: run.fit.losses[0]):
        last = distinct[-1] if distinct else None
        if last and run.fit.converged and run.fit.losses[0] - last.fit.losses[0] < tie:
            distinct[-1] = replace(last, copies=last.copies + run.copies)
        else:
            distinct.append(run)
    kept = dict.fromkeys(range(min(places, len(distinct))))
    for losses in list(zip(*(run.fit.losses for run in distinct), strict=True))[1:]:
        kept[losses.index(min(losses))] = None
    return [distinct[index] for index in kept]


def _make(make_fits: Callable[[], Sequence[F]]) -> list[F] | str:
    try:
        return list(make_fits())
    except NUMERICAL_FAILURES as error:
        return _reason(error)


def _advance(learner: IterativeLearner[F], round_: int, stop: Stop, fit: F) -> F | str:
    """The fit after one more round, or why there is none."""
    try:
        return fit if round_ and fit.converged else learner.improve(fit, round_, stop)
    except NUMERICAL_FAILURES as error:
        return _reason(error)


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, FitFailed) else "the fit broke down numerically"
