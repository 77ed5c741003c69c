"""The graphs along a path of penalties, fitted again while blanks are filled in."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import sparse

from dnml.arrays import Flags, Floats, Ints
from dnml.codes.criteria import classical_scores
from dnml.errors import InputError, counted, listing
from dnml.families.dependencies.fitted import FittedGraph
from dnml.families.dependencies.model import gradient, paths
from dnml.families.dependencies.model.blanks import expected_moments
from dnml.families.dependencies.model.paths import Step
from dnml.io.matrices.matrix import Matrix
from dnml.limits import require_rows
from dnml.numerics.copies import combinations, copies
from dnml.search.clock import NothingFinished
from dnml.search.contract import Candidate, Explored, Family, FitScores, Size, best, deviances, nats
from dnml.search.path import followed
from dnml.search.resampling import four_fifths
from dnml.search.settings import Settings
from dnml.search.workers import Workers, task_rng

_FILLING_ROUNDS = 5


class Graphs(Family[Callable[[], FittedGraph]]):
    supports = frozenset({"resamples", "time_limit"})

    def __init__(self, matrix: Matrix, method: str, penalises_each: bool) -> None:
        self.matrix, self.method, self.penalises_each = matrix, method, penalises_each
        self.criteria = nats(method) | deviances("ebic", "bic")

    def explore(self, settings: Settings, workers: Workers) -> Explored[Callable[[], FittedGraph]]:
        matrix, method = self.matrix, self.method
        seen = ~np.isnan(matrix.values)
        require_rows(matrix.name, n := int(seen.any(axis=1).sum()), 4)
        varies, seen = matrix.varies(), seen[filled := seen.any(axis=1)]
        counts = np.maximum(seen.sum(axis=0), 1)
        rows, mean, deviations = _standardised(matrix.values[filled], counts, varies)
        used, notes = _usable(matrix, np.nan_to_num(rows) * np.sqrt(n / counts), np.flatnonzero(varies))
        if method == "ulnml":
            # This method keeps the answers that it has always given for an array, whose names rise.
            used = np.array(sorted(used, key=lambda j: (len(matrix.columns[j]), matrix.columns[j])))
        rows, seen, m = rows[:, used], seen[:, used], len(used)
        # Two variables tell of each other only in the rows that hold both.
        degrees = max(2.0, float(seen.sum(axis=1) @ (seen.sum(axis=1) - 1)) / (m * (m - 1)) - 1)
        precision, blanks = sparse.eye_array(m, format="csr"), int((~seen).sum())
        for done in range(_FILLING_ROUNDS if blanks else 1):
            shift, roots, correlations = expected_moments(rows, precision.toarray())
            constant = m * math.log(2 * math.pi) / 2 + float(np.log(deviations[used] * roots).sum())
            steps, is_late = _walk(self._path(correlations, degrees, settings), settings, workers)
            if not (steps or done):
                raise NothingFinished
            # Each path starts from no edges, so an unfinished one is worse than the round before.
            if not (is_late and done):
                candidates = [_candidate(step, method, degrees, constant) for _, step in sorted(steps.items())]
                precision = (best(candidates, followed(self, settings)) or candidates[0]).fit.precision
                rows = (rows - shift) / roots
                mean[used] += shift * deviations[used]
                deviations[used] *= roots
            if is_late:
                break
        if blanks:
            notes.append(f"Fitted to the observed cells by EM, with {counted(blanks, 'blank')}.")
        if m > 50 and np.median(np.partition(np.abs(correlations), -2)[:, -2]) > 0.95:
            notes.append(
                "Most variables are nearly copies of another, so the search may have stopped short of the best."
            )
        is_skewed = np.abs(np.nanmean(rows * rows * rows, axis=0)) > 2 + 10 / math.sqrt(n)
        if skewed := [matrix.columns[j] for j in sorted(used[is_skewed])]:
            notes.append(f"Strong skew can fake edges; consider logarithms of {listing(skewed)}.")

        def model_of(step: Step) -> FittedGraph:
            return FittedGraph(list(matrix.columns), used, mean, deviations, step.precision.toarray())

        models: list[Any] = [replace(own, fit=partial(model_of, own.fit)) for own in candidates]  # type: ignore[arg-type]
        return Explored(models, None, notes=notes, is_partial=is_late)

    def subsample(self, rng: Generator) -> "Graphs":
        values = self.matrix.values[four_fifths(len(self.matrix.values), rng)]
        return Graphs(replace(self.matrix, values=values), self.method, self.penalises_each)

    def _path(self, correlations: Floats, degrees: float, settings: Settings) -> Iterator[Step]:
        if self.method == "lnml-lasso":
            return gradient.gradient_fit(correlations, degrees, task_rng(settings.seed), self.penalises_each)
        path = {"two-part": paths.two_part_path, "lnml-pairwise": paths.pairwise_path, "ulnml": paths.ulnml_fit}
        return path[self.method](correlations, degrees)


def _standardised(values: Floats, counts: Ints, varies: Flags) -> tuple[Floats, Floats, Floats]:
    """With the means and the deviations. Dividing by the reach first keeps huge values from overflowing."""
    centred = values - (mean := np.nansum(values, axis=0) / counts)
    reach = np.where(varies, np.fmax.reduce(np.abs(centred)), 1)
    deviations = np.where(varies, reach * np.sqrt(np.nansum((centred / reach) ** 2, axis=0) / counts), 1)
    return centred / deviations, mean, deviations


def _walk(path: Iterator[Step], settings: Settings, workers: Workers) -> tuple[dict[int, Step], bool]:
    """The shortest graph of each size, and whether the time limit came first."""
    steps: dict[int, Step] = {}
    with suppress(NothingFinished):
        while step := workers.finished_by(settings.deadline, lambda: next(path, None)):
            steps[step.edges] = min(steps.get(step.edges, step), step, key=lambda rival: rival.length)
            if monotonic() > settings.deadline or workers.stop[0]:
                break
        else:
            return steps, False
    return steps, True


def _by_ties(correlations: Floats) -> Ints:
    """The descent ends where the order of its columns leads it, so the data set that order: loosest ties first."""
    return np.argsort((correlations**2).sum(axis=0).round(9), kind="stable")


def _totals(correlations: Floats) -> list[int]:
    """A column for each exact relation: the one that the others add up to or, failing that, the weightiest."""
    order, totals = _by_ties(correlations), []
    found = combinations(correlations[np.ix_(order, order)])
    relations = [weights - (np.arange(len(order)) == j) for j, weights in found.items()]
    while relations:
        relation = relations.pop(0)
        sides = [np.flatnonzero(sign * relation > 1e-6) for sign in (1, -1)]
        j = next((int(side[0]) for side in sides if len(side) == 1), int(np.abs(relation).argmax()))
        relations = [other - other[j] / relation[j] * relation for other in relations]
        totals.append(int(order[j]))
    return sorted(totals)


def _usable(matrix: Matrix, rows: Floats, varying: Ints) -> tuple[Ints, list[str]]:
    """Without the columns that would let the code fall for ever, and in an order that the file's does not change."""
    names, rows = [matrix.columns[j] for j in varying], rows[:, varying]
    repeated = copies(rows.T)
    kept = np.delete(np.arange(len(varying)), list(repeated))
    correlations = rows[:, kept].T @ rows[:, kept] / len(rows)
    derived = _totals(correlations) if len(rows) > len(kept) + 1 else []
    reasons = {
        "constant": np.delete(np.array(matrix.columns, object), varying).tolist(),
        "duplicates": [f"{names[j]} (of {names[i]})" for j, i in repeated.items()],
        "exact combinations of other columns": [names[j] for j in kept[derived]],
    }
    notes, used = (
        [f"Set aside as {why}: {listing(own)}." for why, own in reasons.items() if own],
        varying[np.delete(kept, derived)],
    )
    if len(used) < 2:
        found = f"{matrix.name} has {counted(len(used), 'usable column')} (n_features = {len(used)}), and 2 are needed."
        raise InputError(" ".join([found, *notes, "Choose others with --columns."]))
    return used[_by_ties(np.delete(np.delete(correlations, derived, 0), derived, 1))], notes


def _candidate(step: Step, method: str, degrees: float, constant: float) -> Candidate[Step]:
    k, data, m = step.edges, step.loss + degrees * constant, step.precision.shape[0]
    likelihood = -data * (degrees + 1) / degrees
    bic = classical_scores(likelihood, k + 2 * m, degrees + 1)["bic"]
    scores = {method: data + step.cost, "ebic": bic + 2 * k * math.log(m), "bic": bic}
    details = {} if math.isnan(step.threshold) else {"threshold": step.threshold}
    terms = {"data": data, "graph": step.cost}
    return Candidate(Size(k), step, FitScores(scores, likelihood, k + 2 * m, terms=terms, details=details))
