"""From scored candidates to the table and the decision."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from dnml.errors import InputError, unknown
from dnml.records import stored
from dnml.search.candidates import Candidate, Scored, best
from dnml.search.contract import F, IterativeLearner, Size
from dnml.search.resampling import Resampling

T = TypeVar("T")


@stored("row")
@dataclass(frozen=True)
class Row:
    """One line of the table. A failed size has only `k`, `status` and `reason`."""

    k: int
    status: str = "ok"
    variant: str = ""
    reason: str = ""
    log_likelihood: float | None = None
    parameters: int | None = None
    scores: Mapping[str, float] = field(default_factory=dict)
    terms: Mapping[str, float] = field(default_factory=dict)
    details: Mapping[str, float] = field(default_factory=dict)
    occupied: int | None = None
    converged: bool | None = None
    starts: int | None = None
    starts_at_best: int | None = None


@dataclass(frozen=True)
class Outcome(Generic[T]):
    fit: T
    k: int
    """The occupied groups of `fit`."""
    criterion: str
    choices: Mapping[str, int]
    table: Sequence[Row]
    """A row per number of groups."""
    variants: Sequence[Row]
    """A row per number of groups and variant."""
    notes: Sequence[str]
    is_partial: bool = False
    """The time limit cut the search short."""
    resampling: Resampling | None = None
    fits: Mapping[int, T] = field(default_factory=dict)
    """The likeliest of each row of the table."""


def conclude(
    family: IterativeLearner[F], levels: Mapping[int, Scored[F]], criteria: Sequence[str], asked: str
) -> Outcome[F]:
    everyone = [candidate for level in levels.values() for candidate in level.candidates]
    if not everyone:
        reason = next(iter(levels[min(levels)].failures.values()))
        raise InputError(f"No model could be fitted: {reason}. Ask for fewer groups or a simpler model.")
    winners = {name: winner for name in criteria if (winner := best(everyone, name))}
    fits = {name: winner.fit for name, winner in winners.items()}
    criterion, note = family.decide(fits) if asked == "auto" else (asked, "")
    if criterion not in winners:
        raise InputError(f"{criterion} is infinite for every fit to these data. Choose another criterion.")
    winner = _reported(family, winners[criterion], everyone)
    table = [_size_row(family, k, levels[k], criteria, criterion) for k in sorted(levels)]
    choices = {name: k for name in criteria if (k := _lowest(table, name)) is not None}
    choices[criterion] = winner.assessment.occupied
    notes = [note] if note else []
    notes += _warnings(family, table, winner)
    variants = [row for k in sorted(levels) for row in _variant_rows(family, k, levels[k], criteria, criterion)]
    shown = [Size(row.k, row.variant) for row in table if row.status == "ok"]
    likeliest = {size.k: _likeliest([c for c in everyone if c.size == size]).fit for size in shown}
    return Outcome(winner.fit, winner.assessment.occupied, criterion, choices, table, variants, notes, fits=likeliest)


def tabulate(rows: Sequence[Row], criterion: str, fit_at: Callable[[Row], T], largest: int | None = None) -> Outcome[T]:
    """The outcome for a family whose sizes all come from one path or decomposition, and need no search.

    "auto" follows the first criterion. With `largest`, a minimum at the last row is flagged if it is below that.
    """
    criteria = list(dict.fromkeys(name for row in rows for name in row.scores))
    if criterion not in ("auto", *criteria):
        raise unknown("criterion", criterion, ["auto", *criteria])
    criterion = criteria[0] if criterion == "auto" else criterion
    winners = {name: min((r for r in rows if name in r.scores), key=lambda r: r.scores[name]) for name in criteria}
    k = winners[criterion].k
    at_edge = largest is not None and len(rows) > 1 and k == rows[-1].k < largest
    choices = {name: row.k for name, row in winners.items()}
    return Outcome(fit_at(winners[criterion]), k, criterion, choices, rows, [], [edge_note(k, "larger")] * at_edge)


def with_resampling(outcome: Outcome[T], asked: int | None, resampling: Resampling) -> Outcome[T]:
    if resampling.resamples < (asked or 0):
        note = f"The time limit ended the resampling after {resampling.resamples} resamples, so that part is partial."
        outcome = replace(outcome, notes=[*outcome.notes, note], is_partial=True)
    return replace(outcome, resampling=resampling if resampling.resamples else None)


def cut_short(outcome: Outcome[T]) -> Outcome[T]:
    note = "The time limit ended the search, so this answer is partial: it is the best so far."
    return replace(outcome, notes=[*outcome.notes, note], is_partial=True)


def edge_note(k: int, side: str) -> str:
    return f"The minimum lies at the edge of the range searched (K = {k}); a {side} K may be better."


def _likeliest(candidates: Sequence[Candidate[F]]) -> Candidate[F]:
    return max(candidates, key=lambda candidate: candidate.assessment.log_likelihood)


def _reported(family: IterativeLearner[F], winner: Candidate[F], rivals: Sequence[Candidate[F]]) -> Candidate[F]:
    if not family.reports_likeliest(winner.size):
        return winner
    alike = winner.size, winner.assessment.occupied
    return _likeliest([rival for rival in rivals if (rival.size, rival.assessment.occupied) == alike])


def _size_row(family: IterativeLearner[F], k: int, level: Scored[F], criteria: Sequence[str], deciding: str) -> Row:
    if not level.candidates:
        return Row(k, "failed", reason=next(iter(level.failures.values())))
    return _row(family, level.candidates, criteria, deciding)


def _variant_rows(
    family: IterativeLearner[F], k: int, level: Scored[F], criteria: Sequence[str], deciding: str
) -> list[Row]:
    return [
        Row(k, "failed", size.variant, level.failures[size])
        if size in level.failures
        else _row(family, [c for c in level.candidates if c.size == size], criteria, deciding)
        for size in (Size(k, variant) for variant in family.variants)
        if size in level.failures or any(c.size == size for c in level.candidates)
    ]


def _row(family: IterativeLearner[F], rivals: Sequence[Candidate[F]], criteria: Sequence[str], deciding: str) -> Row:
    shown = best(rivals, deciding) or rivals[0]
    same_variant = [candidate for candidate in rivals if candidate.size == shown.size]
    likeliest, described = _likeliest(same_variant), _reported(family, shown, rivals)
    scores = {
        name: (likeliest if name in family.fit_criteria else best(rivals, name) or shown).score(name)
        for name in criteria
    }
    scores[deciding] = shown.score(deciding)
    return Row(
        k=shown.size.k,
        status="ok",
        variant=shown.size.variant,
        log_likelihood=likeliest.assessment.log_likelihood,
        parameters=shown.assessment.parameters,
        scores={name: value for name, value in scores.items() if value < math.inf},
        terms=shown.assessment.terms,
        details=described.assessment.details,
        occupied=shown.assessment.occupied,
        converged=described.fit.converged,
        starts=likeliest.starts,
        starts_at_best=likeliest.copies,
    )


def _lowest(table: Sequence[Row], criterion: str) -> int | None:
    rows = [row for row in table if criterion in row.scores]
    lowest = min(rows, key=lambda row: (row.occupied != row.k, row.scores[criterion]), default=None)
    return lowest.occupied if lowest else None


def _warnings(family: IterativeLearner[F], table: Sequence[Row], winner: Candidate[F]) -> list[str]:
    k = winner.size.k
    fitted = [row.k for row in table if row.status == "ok"]
    notes = []
    if winner.has_empty_group:
        notes.append(f"Only {winner.assessment.occupied} of the {k} fitted groups hold any rows, so K counts those.")
    elif len(table) > 1 and k == fitted[-1] < family.largest:
        notes.append(edge_note(k, "larger"))
    elif len(table) > 1 and k == fitted[0] > family.smallest:
        notes.append(edge_note(k, "smaller"))
    own, likeliest = winner.assessment.log_likelihood, next(r.log_likelihood for r in table if r.k == k)
    if likeliest is not None and likeliest > own + 0.1:
        notes.append(
            f"The fit reported is the one that scores best, with log-likelihood {own:,.2f}. "
            f"Another fit at K = {k} reached {likeliest:,.2f}, which the table shows."
        )
    if not winner.fit.converged:
        notes.append("The chosen fit stopped at the iteration limit before it had converged.")
    return notes
