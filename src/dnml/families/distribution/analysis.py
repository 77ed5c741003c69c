"""From the input to the result."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dnml.arrays import Floats
from dnml.codes.criteria import classical_scores
from dnml.errors import InputError, listing, unknown
from dnml.families.distribution.frequencies import read_sample
from dnml.families.distribution.model.adequacy import nats_saved_by_histogram
from dnml.families.distribution.model.fitting import FittedLaw, are_counts, fit_law
from dnml.families.distribution.model.laws import LAWS
from dnml.families.distribution.options import DistributionOptions
from dnml.families.distribution.report import distribution_exhibits
from dnml.families.distribution.selection import FamilySelection
from dnml.interface.one_column import ColumnModel, assignment_of
from dnml.interface.request import names_from
from dnml.interface.result import Result, selection_of
from dnml.io.tables.columns import Column
from dnml.io.tables.table import Table
from dnml.numerics.sample import Sample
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

_KOLMOGOROV_1_PERCENT = 1.63
_ZEROS_OF_COUNTS, _ODDS_ON_COUNTS = 0.05, 20
_METHODS = (
    "We fitted these distributions to {n:,} values of {name} by maximum likelihood: {laws}. The criterion nml is the "
    "stochastic complexity by the asymptotic formula of Rissanen (1996). As an extension in the dnml software, a "
    "Cauchy luckiness on each parameter takes the place of its range, and naming the family is paid for, the normal "
    "least.{counts} The fit was checked against the code length of the best histogram, which was {result}."
)
_FOR_COUNTS = " Since the values are whole numbers, other continuous families paid a further ln 20 nats."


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
    table: Table, column: str | int | None, weights: Any, options: DistributionOptions, settings: Settings
) -> Result[FittedDistribution]:
    names = _law_names(asked := names_from(options.families))
    measured, sample, weighing = read_sample(table, column, getattr(options, "id", None), weights)
    n, favours_counts = sample.n, not asked and settings.criterion == "auto" and are_counts(sample)
    fits, failures = _fit_all(names, sample, favours_counts)
    if not fits:
        reasons = listing(f"{name} ({reason})" for name, reason in failures.items())
        raise InputError(f"{measured.place} suits none of: {reasons}. Allow more families.")
    outcome = select(Laws(list(fits.values()), n), settings)
    criterion, winner, scale = outcome.criterion, outcome.fit, 1 + (outcome.criterion in outcome.deviances)
    ranked = sorted(outcome.variants, key=lambda row: row.scores[criterion])
    behind = {row.variant: (row.scores[criterion] - ranked[0].scores[criterion]) / scale for row in ranked}
    saved = nats_saved_by_histogram(fits[min(ranked, key=lambda row: row.scores["nml"]).variant], sample)
    steps = [f"The values come in steps of {sample.step:.6g}."] if sample.step else []
    model = FittedDistribution([measured.name], winner)
    selection = selection_of(
        outcome, "distribution", NOUN, settings.seed,
        variant_name="family",
        source=table.name,
        reading=[*measured.account(), *weighing, *steps],
        notes=_doubts(winner, fits, behind, n, saved),
        assignment=model.assignment(measured.values, measured.chosen.id),
        keys={
            "family": winner.name, "column": measured.name, "parameters": winner.parameters,
            "families": [
                {"family": row.variant, "parameters": fits[row.variant].parameters, "scores": row.scores,
                 "log_likelihood": row.log_likelihood, "nats_behind": behind[row.variant]}
                for row in ranked
            ],
            "not_fitted": failures, "fits": saved <= 0, "nats_saved_by_histogram": saved,
        },
        exhibits=distribution_exhibits(measured.name, sample, [fits[name] for name in behind], behind, failures),
        methods=_methods(measured.name, n, fits, favours_counts, saved),
        references=[references.NML],
    )  # fmt: skip
    return Result(FamilySelection(**vars(selection)), model, "Distribution")


def _fit_all(names: Sequence[str], sample: Sample, favours_counts: bool) -> tuple[dict[str, FittedLaw], dict[str, str]]:
    """Rounding lets a gamma or a Weibull mimic a law of counts, so on whole numbers they must be clearly better."""
    fits, failures = {}, {}
    has_zeros = sample.values[0] < 0.5 and sample.counts[0] >= _ZEROS_OF_COUNTS * sample.n
    for name in names:
        is_suspect = favours_counts and LAWS[name].support != "counts"
        if is_suspect and has_zeros:
            failures[name] = "the values are counts"
            continue
        try:
            fit = fit_law(name, sample)
        except FitFailed as reason:
            failures[name] = str(reason)
        else:
            toll = math.log(_ODDS_ON_COUNTS) if is_suspect and name != "normal" else 0
            fits[name] = fit._replace(complexity=fit.complexity + toll)
    return fits, failures


def _methods(name: str, n: int, fits: Mapping[str, FittedLaw], favours_counts: bool, saved: float) -> str:
    counts = _FOR_COUNTS if favours_counts and "normal" in fits else ""
    result = f"{abs(saved):,.1f} nats {'shorter' if saved > 0 else 'longer'}"
    return _METHODS.format(n=n, name=name, laws=", ".join(fits), counts=counts, result=result)


def _law_names(asked: Sequence[str]) -> list[str]:
    known = {name.replace("-", ""): name for name in LAWS}
    words = [re.sub(r"[-_ ]", "", word.lower()) for entry in asked for word in entry.split(",")]
    for word in words:
        if word not in known:
            raise unknown("family", word, LAWS)
    return [name for word, name in known.items() if word in words or not words]


def _doubts(
    winner: FittedLaw, fits: Mapping[str, FittedLaw], behind: Mapping[str, float], n: int, saved: float
) -> list[str]:
    notes = []
    rivals = [
        f"{name} ({nats:.1f} nats behind)"
        for name, nats in behind.items()
        if name != winner.name and nats <= PLAUSIBLE_NATS and len(fits[name].parameters) <= len(winner.parameters)
    ]
    if rivals:
        notes.append(f"These data do not clearly rule out: {listing(rivals)}.")
    if saved > 0:
        notes.append(
            f"No family fits: even the best fits poorly, and a histogram takes {saved:,.1f} fewer nats. "
            "Try `dnml histogram`, or `dnml clusters` if there may be several groups."
        )
    elif winner.distance > _KOLMOGOROV_1_PERCENT / math.sqrt(n):
        notes.append(
            f"Even the best family fits poorly: its distribution function is off by up to {winner.distance:.1%}. "
            "Try `dnml histogram`, or `dnml clusters` if there may be several groups."
        )
    return notes
