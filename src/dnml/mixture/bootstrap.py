"""The bootstrap likelihood-ratio test of K - 1 components against K (McLachlan 1987)."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from dnml.errors import InputError, listing
from dnml.mixture.spec import Fitted
from dnml.mixture.weights import Weights
from dnml.search.pool import open_workers
from dnml.search.settings import Settings
from dnml.search.workers import OutOfTime, task_rng

MOST_BOOTSTRAP_ROWS = 1_000_000
_BOOTSTRAP = 2_000
"""Part of a replicate's seed, unlike any that the search uses."""


def require_bootstrap(replicates: int, weights: Weights) -> None:
    if not weights.are_counts:
        raise InputError("The bootstrap test is not valid under sampling weights. Leave --blrt out.")
    if not 1 <= replicates <= 100_000 or weights.values.sum() > MOST_BOOTSTRAP_ROWS:
        raise InputError(f"The bootstrap test takes 1 to 100,000 replicates, and at most {MOST_BOOTSTRAP_ROWS:,} rows.")


def with_bootstrap_test(
    fitted: Fitted, replicates: int, settings: Settings, null_ratio: Callable[..., float], part: str
) -> Fitted:
    """Adds `blrt_p` to each row whose next smaller size was fitted.

    `null_ratio` gives one replicate, from the learner, the smaller fit, the larger size, a stop flag and a stream.
    """
    family, outcome = fitted.family, fitted.outcome
    rows, notes = {row.k: row for row in outcome.table}, list(fitted.notes)
    tested = [k for k in outcome.fits if k - 1 in outcome.fits]
    if not tested:
        notes.append("The bootstrap test compares neighbouring sizes. Give --k a range, such as 2-3.")
    with open_workers(settings) as workers:
        workers.share(family)
        workers.deadline = settings.deadline
        for k in tested:
            streams = [task_rng(settings.seed, _BOOTSTRAP, k, number) for number in range(replicates)]
            try:
                ratios = workers.map(
                    partial(null_ratio, family, outcome.fits[k - 1], outcome.fits[k].size, workers.stop), streams
                )
            except OutOfTime:
                notes.append(f"The time limit ended the bootstrap test at K = {k}, so that part is partial.")
                outcome = replace(outcome, is_partial=True)
                break
            observed = 2 * ((rows[k].log_likelihood or 0) - (rows[k - 1].log_likelihood or 0))
            p = (1 + sum(ratio >= observed - 1e-3 for ratio in ratios)) / (1 + replicates)
            rows[k] = replace(rows[k], details={**rows[k].details, "blrt_p": p})
    if found := [f"{row.details['blrt_p']:.3g} at K = {k}" for k, row in rows.items() if "blrt_p" in row.details]:
        least = f"With {replicates:,} replicates, p cannot be below {1 / (1 + replicates):.3g}."
        notes.append(f"Against one {part} fewer, the bootstrap test gives p = {listing(found, 12)}. {least}")
    return replace(fitted, outcome=replace(outcome, table=list(rows.values())), notes=notes)
