"""From the input to the result."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from dnml.arrays import Floats
from dnml.codes.criteria import classical_scores
from dnml.errors import InputError, listing, unknown
from dnml.families.distribution.model.fitting import FittedLaw, fit_law
from dnml.families.distribution.model.laws import LAWS
from dnml.families.distribution.report import distribution_exhibits
from dnml.families.distribution.selection import FamilySelection
from dnml.interface.one_column import ColumnModel, assignment_of, measure
from dnml.interface.result import Result, selection_of
from dnml.io.tables.columns import Column
from dnml.io.tables.table import Table
from dnml.numerics.sample import sample_of
from dnml.records import stored
from dnml.report import references
from dnml.report.assignment import Assignment
from dnml.report.certainty import PLAUSIBLE_NATS, nats_of
from dnml.report.selection import Noun
from dnml.search.contract import FitFailed
from dnml.search.outcome import Row, tabulate
from dnml.search.settings import Settings

NOUN = Noun("parameter", "parameters")
LEAST_VALUES = 5

_KOLMOGOROV_1_PERCENT = 1.63
_METHODS = (
    "We fitted these distributions to {n:,} values of {name} by maximum likelihood: {laws}. The criterion nml is the "
    "stochastic complexity by the asymptotic formula of Rissanen (1996). As an extension in the dnml software, a "
    "Cauchy luckiness on each parameter takes the place of its range, and naming the normal costs ln 2 nats "
    "against ln 14 for each other family."
)


@stored("distribution")
@dataclass(frozen=True, eq=False)
class FittedDistribution(ColumnModel):
    law: FittedLaw

    def assignment(self, values: Floats, ids: Column | None) -> Assignment:
        return assignment_of(len(values), ids, {"cumulative_probability": self.law.frozen().cdf(values)})


def analyse(
    table: Table, column: str | None, settings: Settings, families: Sequence[str] = (), id_name: str | None = None
) -> Result[FittedDistribution]:
    names = _law_names(families)
    measured = measure(table, column, id_name)
    measured.require(LEAST_VALUES)
    sample, n = sample_of(measured.present), len(measured.present)
    fits, failures = {}, {}
    for name in names:
        try:
            fits[name] = fit_law(name, sample)
        except FitFailed as reason:
            failures[name] = str(reason)
    if not fits:
        reasons = listing(f"{name} ({reason})" for name, reason in failures.items())
        raise InputError(f"{measured.place} suits none of: {reasons}. Allow more families.")
    rows = [_row(fit, n) for fit in fits.values()]
    outcome = tabulate(rows, settings.criterion, lambda row: fits[row.variant])
    criterion, winner = outcome.criterion, outcome.fit
    ranked = sorted(rows, key=lambda row: row.scores[criterion])
    behind = {row.variant: nats_of(row, criterion) - nats_of(ranked[0], criterion) for row in ranked}
    best_by_size = {row.k: row for row in reversed(ranked)}
    outcome = replace(outcome, table=[best_by_size[k] for k in sorted(best_by_size)], variants=rows)
    model = FittedDistribution([measured.name], winner)
    selection = selection_of(
        outcome, "distribution", NOUN, settings.seed,
        variant_name="family",
        source=table.name,
        reading=[*measured.account(), *([f"The values come in steps of {sample.step:.6g}."] if sample.step else [])],
        notes=_doubts(winner, fits, behind, n),
        assignment=model.assignment(measured.values, measured.chosen.id),
        keys={
            "family": winner.name, "column": measured.name, "parameters": winner.parameters,
            "families": [
                {"family": row.variant, "parameters": fits[row.variant].parameters, "scores": row.scores,
                 "log_likelihood": row.log_likelihood, "nats_behind": behind[row.variant]}
                for row in ranked
            ],
            "not_fitted": failures,
        },
        exhibits=distribution_exhibits(measured.name, sample, [fits[name] for name in behind], behind, failures),
        methods=_METHODS.format(n=n, name=measured.name, laws=listing(fits)),
        references=[references.NML],
    )  # fmt: skip
    parameters = {"column": column, "families": names if families else None}
    return Result(FamilySelection(**vars(selection)), model, "Distribution", parameters)


def _law_names(asked: Sequence[str]) -> list[str]:
    known = {name.replace("-", ""): name for name in LAWS}
    words = [word.strip().lower().replace("-", "") for entry in asked for word in entry.split(",")]
    for word in words:
        if word not in known:
            raise unknown("family", word, LAWS)
    return [name for word, name in known.items() if word in words or not words]


def _row(fit: FittedLaw, n: int) -> Row:
    p, loss = len(fit.parameters), -fit.log_likelihood
    usual = classical_scores(-loss, p, n)
    scores = {"nml": loss + fit.complexity, "aic": usual["aic"], "bic": usual["bic"]}
    return Row(p, variant=fit.name, log_likelihood=-loss, parameters=p, scores=scores)


def _doubts(winner: FittedLaw, fits: Mapping[str, FittedLaw], behind: Mapping[str, float], n: int) -> list[str]:
    notes = []
    rivals = [
        f"{name} ({nats:.1f} nats behind)"
        for name, nats in behind.items()
        if name != winner.name and nats <= PLAUSIBLE_NATS and len(fits[name].parameters) <= len(winner.parameters)
    ]
    if rivals:
        notes.append(f"These data do not clearly rule out: {listing(rivals)}.")
    if winner.distance > _KOLMOGOROV_1_PERCENT / math.sqrt(n):
        notes.append(
            f"Even the best family fits poorly: its distribution function is off by up to {winner.distance:.1%}. "
            "Try `dnml histogram`, or `dnml clusters` if there may be several groups."
        )
    return notes
