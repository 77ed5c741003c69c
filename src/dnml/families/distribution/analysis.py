"""From the input to the result."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dnml.arrays import Floats
from dnml.codes.criteria import classical_scores
from dnml.errors import InputError, listing, unknown
from dnml.families.distribution.model.fitting import FittedLaw, fit_law
from dnml.families.distribution.model.laws import LAWS
from dnml.families.distribution.options import DistributionOptions
from dnml.families.distribution.report import distribution_exhibits
from dnml.families.distribution.selection import FamilySelection
from dnml.interface.one_column import ColumnModel, assignment_of, measure
from dnml.interface.request import names_from
from dnml.interface.result import Result, selection_of
from dnml.io.tables.columns import Column
from dnml.io.tables.table import Table
from dnml.numerics.sample import sample_of
from dnml.records import stored
from dnml.report import references
from dnml.report.assignment import Assignment
from dnml.report.certainty import PLAUSIBLE_NATS
from dnml.report.summary import Noun
from dnml.search.contract import Candidate, Explored, Family, FitFailed, FitScores, Size, deviances, nats
from dnml.search.select import select
from dnml.search.settings import Settings
from dnml.search.workers import Workers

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


@dataclass(frozen=True, eq=False)
class Laws(Family[FittedLaw]):
    """A law's size is its number of parameters."""

    fits: Sequence[FittedLaw]
    n: int

    criteria = nats("nml") | deviances("aic", "bic")

    def explore(self, settings: Settings, workers: Workers) -> Explored[FittedLaw]:
        candidates = []
        for fit in self.fits:
            p, likelihood = len(fit.parameters), fit.log_likelihood
            scores = {"nml": fit.complexity - likelihood, **classical_scores(likelihood, p, self.n)}
            candidates.append(Candidate(Size(p, fit.name), fit, FitScores(scores, likelihood, p)))
        return Explored(candidates, None)


def analyse(
    table: Table, column: str | int | None, options: DistributionOptions, settings: Settings
) -> Result[FittedDistribution]:
    names = _law_names(names_from(options.families))
    measured = measure(table, column, getattr(options, "id", None))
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
    outcome = select(Laws(list(fits.values()), n), settings)
    criterion, winner, scale = outcome.criterion, outcome.fit, 1 + (outcome.criterion in outcome.deviances)
    ranked = sorted(outcome.variants, key=lambda row: row.scores[criterion])
    behind = {row.variant: (row.scores[criterion] - ranked[0].scores[criterion]) / scale for row in ranked}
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
    return Result(FamilySelection(**vars(selection)), model, "Distribution")


def _law_names(asked: Sequence[str]) -> list[str]:
    known = {name.replace("-", ""): name for name in LAWS}
    words = [word.strip().lower().replace("-", "") for entry in asked for word in entry.split(",")]
    for word in words:
        if word not in known:
            raise unknown("family", word, LAWS)
    return [name for word, name in known.items() if word in words or not words]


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
