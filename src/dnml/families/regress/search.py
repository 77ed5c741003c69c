"""Each method of regression, from the design to the table and the estimates."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.codes.criteria import classical_scores
from dnml.codes.subsets import log_choose
from dnml.errors import InputError
from dnml.families.regress.model.fit import Design, Estimate, Subset
from dnml.families.regress.model.lasso import fit_lasso
from dnml.families.regress.model.linear import LinearSearch
from dnml.families.regress.model.logistic import LogisticSearch
from dnml.families.regress.model.problem import Problem
from dnml.families.regress.model.ridge import fit_ulnml
from dnml.search.outcome import Outcome, Row, tabulate
from dnml.search.path import along_path, idle_options
from dnml.search.settings import Settings
from dnml.search.workers import task_rng

MIXTURE, TWO_PART, ULNML, LNML_LASSO = METHODS = ("mixture", "two-part", "ulnml", "lnml-lasso")
_NEGLIGIBLE = 0.03
"""Of the noise variance. If averaging changes the predictions by less, the selected model predicts alone."""


class Solution(NamedTuple):
    outcome: Outcome[Subset]
    selected: Estimate
    predicting: Callable[[], Estimate]
    savings: Floats
    """Of the selected variables."""
    inclusion: Floats
    """Of all variables."""
    is_exact: bool = False


def solve(design: Design, y: Floats, log_unit: float | None, method: str, settings: Settings) -> Solution:
    """`log_unit` is that of a standardised target, or None for a target of 0 and 1."""
    if method in (ULNML, LNML_LASSO):
        return _published(design, y, log_unit, method, settings)
    search = LogisticSearch(design, y) if log_unit is None else LinearSearch(design, y, task_rng(settings.seed))
    if settings.sizes:
        search.reach([min(k, design.most) for k in settings.sizes])
    rows = [_row(subset, design, log_unit or 0.0, TWO_PART) for _, subset in sorted(search.subsets.items())]
    outcome = along_path(rows, settings, lambda row: search.subsets[row.k])
    own, is_best = search.estimate(outcome.fit), outcome.fit is search.best

    def predicting() -> Estimate:
        if method == TWO_PART or not is_best or outcome.criterion != TWO_PART or len(outcome.table) == 1:
            return own
        average = search.average()
        gap = np.square(average.mean(design.x[average.columns]) - own.mean(design.x[own.columns])).mean()
        # The noise of a logit is about 4 or more.
        return own if gap <= _NEGLIGIBLE * (4 if log_unit is None else own.noise**2) else average

    savings = search.savings(outcome.fit)
    return Solution(outcome, own, predicting, savings, search.inclusion, is_best and search.exact is not None)


def _published(design: Design, y: Floats, log_unit: float | None, method: str, settings: Settings) -> Solution:
    if log_unit is None or settings.sizes or not design.variables:
        raise InputError(
            f"--method {method} needs a target of measurements and predictors that vary, and takes no --k. "
            "Use the default method."
        )
    if method == ULNML:
        fit = fit_ulnml(Problem.of(design, y))
    else:
        search = LinearSearch(design, y, rng := task_rng(settings.seed))
        fit = fit_lasso(search.problem, max(search.average().noise, 1e-3), rng)
    row = _row(fit.subset, design, log_unit, method)
    outcome = replace(tabulate([row], settings.criterion, lambda row: fit.subset), notes=idle_options(settings))
    savings = np.full(row.k, np.nan) if fit.savings is None else fit.savings
    unknown = np.full(design.variables, np.nan)
    return Solution(outcome, fit.estimate, lambda: fit.estimate, savings, unknown)


def _row(subset: Subset, design: Design, log_unit: float, criterion: str) -> Row:
    n, d, k, p = design.rows, design.variables, len(subset.variables), subset.parameters
    likelihood, scores = subset.log_likelihood - n * log_unit, {criterion: subset.length + (n - 1) * log_unit}
    if criterion == TWO_PART:
        usual = classical_scores(likelihood, p, n)
        scores |= {"ebic": usual["bic"] + 2 * log_choose(d, k), **usual}
    return Row(k, log_likelihood=likelihood, parameters=p, scores=scores)
