"""Each method of regression, from the design to the table and the estimates."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats
from dnml.codes.criteria import classical_scores
from dnml.codes.subsets import log_choose
from dnml.errors import InputError
from dnml.families.regress.encoding import encoded
from dnml.families.regress.inputs import Inputs
from dnml.families.regress.model.fit import Estimate, Subset
from dnml.families.regress.model.lasso import fit_lasso
from dnml.families.regress.model.linear import LinearSearch
from dnml.families.regress.model.logistic import LogisticSearch
from dnml.families.regress.model.problem import Problem
from dnml.families.regress.model.ridge import fit_ulnml
from dnml.families.regress.options import LNML_LASSO, TWO_PART, ULNML
from dnml.search.contract import Candidate, Explored, Family, FitScores, Size, deviances, nats
from dnml.search.path import along_path
from dnml.search.resampling import four_fifths
from dnml.search.settings import Settings
from dnml.search.workers import Workers, task_rng

_NEGLIGIBLE = 0.01
"""Of the noise variance. If averaging changes the predictions by less, the selected model predicts alone."""


class Solution(NamedTuple):
    subset: Subset
    selected: Estimate
    predicting: Estimate
    savings: Floats
    """Of the selected variables."""
    inclusion: Floats
    """Of all variables."""
    is_exact: bool = False


Solver = Callable[[bool], Solution]
"""Gives the estimates at one size, once it is known whether predictions may average over subsets."""


class Subsets(Family[Solver]):
    """`values` are the rows of `inputs` that are used. `log_unit` is that of a standardised y, or None for 0 and 1."""

    supports = frozenset({"resamples"})

    def __init__(
        self, inputs: Inputs, values: Floats, y: Floats, log_unit: float | None, method: str, penalises_each: bool
    ) -> None:
        self._penalises_each = penalises_each
        self._inputs, self._values, self._y, self._log_unit, self._method = inputs, values, y, log_unit, method
        self.encoding, self.design, self.notes = encoded(inputs, values)
        self.is_published = method in (ULNML, LNML_LASSO)
        self.criteria = nats(method) if self.is_published else nats(TWO_PART) | deviances("ebic", "bic", "aic")

    def explore(self, settings: Settings, workers: Workers) -> Explored[Solver]:
        if self.is_published:
            return Explored([self._published(settings)], None)
        design, y, is_logistic = self.design, self._y, self._log_unit is None
        search = LogisticSearch(design, y) if is_logistic else LinearSearch(design, y, task_rng(settings.seed))
        if settings.sizes:
            search.reach([min(k, design.most) for k in settings.sizes])
        subsets = [subset for _, subset in sorted(search.subsets.items())]
        return along_path(self, [self._candidate(own, partial(self._solve, search, own)) for own in subsets], settings)

    def subsample(self, rng: Generator) -> "Subsets | int":
        y = self._y[rows := four_fifths(len(self._y), rng)]
        y = y if self._log_unit is None else y - y.mean()
        if not np.ptp(y):
            return 0
        return Subsets(self._inputs, self._values[:, rows], y, self._log_unit, self._method, self._penalises_each)

    def _solve(self, search: LinearSearch | LogisticSearch, subset: Subset, may_average: bool) -> Solution:
        own = predicting = search.estimate(subset)
        is_best, savings, inclusion, x = subset is search.best, search.savings(subset), search.inclusion, self.design.x
        if may_average and is_best:
            average = search.average()
            gap = np.square(average.mean(x[average.columns]) - own.mean(x[own.columns])).mean()
            # The noise of a logit is about 4 or more.
            predicting = own if gap <= _NEGLIGIBLE * (4 if self._log_unit is None else own.noise**2) else average
        return Solution(subset, own, predicting, savings, inclusion, is_best and search.exact is not None)

    def _published(self, settings: Settings) -> Candidate[Solver]:
        design = self.design
        if self._log_unit is None or settings.sizes or not design.variables:
            raise InputError(
                f"--method {self._method} needs a target of measurements and predictors that vary, and takes no --k. "
                "Use the default method."
            )
        if self._method == ULNML:
            fit = fit_ulnml(Problem.of(design, self._y))
        else:
            search = LinearSearch(design, self._y, rng := task_rng(settings.seed))
            noise = max(search.average(favours_few=True).noise, 1e-3)
            fit = fit_lasso(search.problem, noise, rng, self._penalises_each)
        savings = np.full(len(fit.subset.variables), np.nan) if fit.savings is None else fit.savings
        solution = Solution(fit.subset, fit.estimate, fit.estimate, savings, np.full(design.variables, np.nan))
        return self._candidate(fit.subset, lambda may_average: solution)

    def _candidate(self, subset: Subset, solver: Solver) -> Candidate[Solver]:
        n, k, p, log_unit = self.design.rows, len(subset.variables), subset.parameters, self._log_unit or 0.0
        likelihood = subset.log_likelihood - n * log_unit
        scores = {next(iter(self.criteria)): subset.length + (n - 1) * log_unit, **classical_scores(likelihood, p, n)}
        scores["ebic"] = scores["bic"] + 2 * log_choose(self.design.variables, k)
        return Candidate(Size(k), solver, FitScores(scores, likelihood, p))
