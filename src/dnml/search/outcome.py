"""From scored candidates to the table and the decision."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic

from dnml.errors import InputError
from dnml.records import stored
from dnml.search.contract import Candidate, Explored, Family, Size, T, best
from dnml.search.resampling import Resampling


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
    deviances: Sequence[str]
    """The criteria that are -2 ln L + penalty."""
    is_partial: bool = False
    """The time limit cut the search short."""
    resampling: Resampling | None = None
    fits: Mapping[int, T] = field(default_factory=dict)
    """The likeliest of each row of the table."""


def conclude(family: Family[T], explored: Explored[T], asked: str) -> Outcome[T]:
    everyone = explored.candidates
    if not everyone:
        reason = explored.failures[min(explored.failures, key=lambda size: size.k)]
        raise InputError(f"No model could be fitted: {reason}. Ask for fewer groups or a simpler model.")
    winners = {name: winner for name in family.criteria if (winner := best(everyone, name))}
    is_open = asked == "auto" or (explored.is_partial and asked not in winners)
    criterion, note = family.decide({name: c.fit for name, c in winners.items()}) if is_open else (asked, "")
    if criterion not in winners:
        raise InputError(f"{criterion} is infinite for every fit to these data. Choose another --criterion.")
    winner = _reported(family, winners[criterion], everyone)
    by_k: dict[int, list[Candidate[T]]] = {}
    by_size: dict[Size, list[Candidate[T]]] = {}
    for candidate in everyone:
        by_k.setdefault(candidate.size.k, []).append(candidate)
    for candidate in (*everyone, *explored.beside):
        by_size.setdefault(candidate.size, []).append(candidate)
    failed = {size: Row(size.k, "failed", size.variant, reason) for size, reason in explored.failures.items()}
    rows = {size.k: replace(row, variant="") for size, row in reversed(failed.items())}
    rows |= {k: _row(family, rivals, criterion) for k, rivals in by_k.items()}
    table = [rows[k] for k in sorted(rows)]
    variants = [*failed.values(), *(_row(family, rivals, criterion) for rivals in by_size.values())]
    places = {variant: place for place, variant in enumerate(family.variants)}
    variants.sort(key=lambda row: (row.k, places.get(row.variant, 0)))
    choices = (
        {name: own.occupied for name, own in winners.items()} | dict(explored.choices) | {criterion: winner.occupied}
    )
    notes = [*explored.notes, *filter(None, [note]), *_warnings(table, winner, explored.possible)]
    own, likeliest = winner.scored.log_likelihood, _likeliest(by_size[winner.size]).scored.log_likelihood
    if likeliest > own + 0.1:
        notes.append(
            f"The fit reported is the one that scores best, with log-likelihood {own:,.2f}. "
            f"Another fit at K = {winner.size.k} reached {likeliest:,.2f}."
        )
    deviances = [name for name in winners if family.criteria[name] == "deviance"]
    fits = {k: _likeliest(by_size[Size(k, rows[k].variant)]).fit for k in sorted(by_k)}
    return Outcome(
        winner.fit, winner.occupied, criterion, choices, table, variants, notes, deviances, explored.is_partial,
        fits=fits,
    )  # fmt: skip


def _likeliest(candidates: Sequence[Candidate[T]]) -> Candidate[T]:
    return max(candidates, key=lambda candidate: candidate.scored.log_likelihood)


def _reported(family: Family[T], winner: Candidate[T], rivals: Sequence[Candidate[T]]) -> Candidate[T]:
    if not family.reports_likeliest(winner.size):
        return winner
    return _likeliest([rival for rival in rivals if (rival.size, rival.occupied) == (winner.size, winner.occupied)])


def _row(family: Family[T], rivals: Sequence[Candidate[T]], deciding: str) -> Row:
    """One fit. A family that reports its likeliest fit shows that one, with the shortest codes found at its size."""
    shown = best(rivals, deciding) or rivals[0]
    described = _reported(family, shown, rivals)
    scores = {name: shown.score(name) for name in family.criteria}
    if family.reports_likeliest(shown.size):
        scores |= {name: (best(rivals, name) or shown).score(name) for name in family.criteria if name != deciding}
        scores |= {name: described.score(name) for name in family.fit_criteria if name != deciding}
    return Row(
        k=shown.size.k,
        variant=shown.size.variant,
        log_likelihood=described.scored.log_likelihood,
        parameters=shown.scored.parameters,
        scores={name: value for name, value in scores.items() if value < math.inf},
        terms=shown.scored.terms,
        details=described.scored.details,
        occupied=shown.scored.occupied,
        converged=described.converged,
        starts=described.starts,
        starts_at_best=described.starts_at_best,
    )


def _warnings(table: Sequence[Row], winner: Candidate[T], possible: Sequence[int] | None) -> list[str]:
    k, fitted, notes = winner.size.k, [row.k for row in table if row.status == "ok"], []
    if winner.occupied < k:
        notes.append(f"Only {winner.occupied} of the {k} fitted groups hold any rows, so K counts those.")
    elif possible and len(table) > 1 and ((is_top := k == fitted[-1] < possible[-1]) or k == fitted[0] > possible[0]):
        side = "larger" if is_top else "smaller"
        notes.append(f"The minimum lies at the edge of the range searched (K = {k}); a {side} K may be better.")
    if winner.converged is False:
        notes.append("The chosen fit stopped at the iteration limit before it had converged.")
    return notes
