"""From a table to its graph."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.codes.criteria import classical_scores
from dnml.errors import InputError, counted, listing, unknown
from dnml.families.dependencies.fitted import FittedGraph
from dnml.families.dependencies.model import gradient, paths
from dnml.families.dependencies.model.blanks import completed
from dnml.families.dependencies.model.paths import Step
from dnml.families.dependencies.report import graph_exhibits
from dnml.interface.result import Result, selection_of
from dnml.io.matrices.matrix import Matrix
from dnml.limits import require_rows
from dnml.numerics.copies import combinations, copies
from dnml.report.references import LNML_GRADIENT, ULNML_BOUND
from dnml.report.selection import Noun
from dnml.search.outcome import Outcome, Row, cut_short, tabulate
from dnml.search.path import with_resampled_rows
from dnml.search.settings import Settings
from dnml.search.workers import one_blas_thread, task_rng

NOUN = Noun("edge", "edges")
MOST_VARIABLES = 5_000
_FILLING_ROUNDS = 5

_METHODS = {
    "two-part": "We minimised the bound uLNML (Miyaguchi and Yamanishi 2018) at a series of thresholds. The criterion "
    "two-part, an extension in the dnml software, is the length of a code that also pays for the graph.",
    "lnml-pairwise": "We chose the graphical lasso's penalty by luckiness NML (Miyaguchi et al. 2017), with a "
    "normaliser that takes the pairs as independent, which is an extension in the dnml software.",
    "ulnml": "Each entry's penalty minimises the bound uLNML (Miyaguchi and Yamanishi 2018).",
    "lnml-lasso": "We chose the graphical lasso's penalty by stochastic gradient on luckiness NML "
    "(Miyaguchi et al. 2017).",
}


class Found(NamedTuple):
    outcome: Outcome[Step]
    model: FittedGraph
    notes: list[str]


def analyse(matrix: Matrix, method: str, settings: Settings) -> Result[FittedGraph]:
    if (method := "two-part" if method == "auto" else method) not in _METHODS:
        raise unknown("method", method, _METHODS)
    most = gradient.MOST_VARIABLES if method == "lnml-lasso" else MOST_VARIABLES
    if len(matrix.columns) > most or matrix.values.ndim > 2:
        remedy = "Use --method lnml-pairwise." if most < MOST_VARIABLES else "Keep the ones that vary most."
        raise InputError(
            f"{method} takes up to {most:,} columns; {matrix.name} has shape {matrix.values.shape}. {remedy}"
        )
    matrix = matrix.dense()
    with one_blas_thread():
        outcome, model, notes = _find(matrix, method, settings)
        outcome = with_resampled_rows(
            outcome, len(matrix.values), settings,
            lambda rows: _find(replace(matrix, values=matrix.values[rows]), method, settings).outcome.k,
        )  # fmt: skip
        edges, exhibits, assignment = model.edges(), graph_exhibits(model), model.assignment(matrix)
    n, m = len(matrix.values), len(model.used)
    if method == "two-part" and n < 2 * m and outcome.k < m / 2:
        notes.append("Few rows can prove few edges. To predict, --method lnml-pairwise also keeps doubtful ones.")
    selection = selection_of(
        outcome, "dependencies", NOUN, settings.seed,
        source=matrix.name, reading=matrix.account, notes=notes, assignment=assignment, exhibits=exhibits,
        qualifier=f"among {m:,} variables",
        keys={
            "method": method, "edges": [[model.columns[i], model.columns[j]] for i, j, _ in edges],
            "partial_correlations": [value for _, _, value in edges],
        },
        methods=f"We fitted Gaussian graphical models to {m:,} variables in {n:,} rows. {_METHODS[method]}",
        references=[LNML_GRADIENT if method.startswith("lnml") else ULNML_BOUND],
    )  # fmt: skip
    return Result(selection, model, "GraphicalModel", {"method": method})


def _find(matrix: Matrix, method: str, settings: Settings) -> Found:
    seen = ~np.isnan(matrix.values)
    require_rows(matrix.name, n := int(seen.any(axis=1).sum()), 4)
    varies, values, seen = matrix.varies(), matrix.values[seen.any(axis=1)], seen[seen.any(axis=1)]
    counts = np.maximum(seen.sum(axis=0), 1)
    mean = np.nansum(values, axis=0) / counts
    reach = np.where(varies, np.fmax.reduce(np.abs(values - mean)), 1)
    deviations = np.where(varies, reach * np.sqrt(np.nansum(((values - mean) / reach) ** 2, axis=0) / counts), 1)
    rows = (values - mean) / deviations
    used, notes = _usable(matrix, np.nan_to_num(rows) * np.sqrt(n / counts), np.flatnonzero(varies))
    rows, seen, m = rows[:, used], seen[:, used], len(used)
    # Two variables tell of each other only in the rows that hold both.
    degrees = max(2.0, float(seen.sum(axis=1) @ (seen.sum(axis=1) - 1)) / (m * (m - 1)) - 1)
    precision, blanks = np.eye(m), int((~seen).sum())
    for done in range(_FILLING_ROUNDS if blanks else 1):
        filled, doubt, _ = completed(rows, precision)
        shift = filled.mean(axis=0)
        covariance = (filled.T @ filled + doubt) / n - np.outer(shift, shift)
        roots = np.sqrt(covariance.diagonal())
        correlations = covariance / roots / roots[:, None]
        constant = m * math.log(2 * math.pi) / 2 + float(np.log(deviations[used] * roots).sum())
        latest, is_late = _decide(_path(method, settings)(correlations, degrees), method, degrees, constant, settings)
        # Each path starts from no edges, so an unfinished one is worse than the round before.
        if not (is_late and done):
            outcome, precision, rows = latest, latest.fit.precision.toarray(), (rows - shift) / roots
            mean[used] += shift * deviations[used]
            deviations[used] *= roots
        if is_late:
            outcome = cut_short(outcome)
            break
    if blanks:
        notes.append(f"Fitted to the observed cells by EM, with {counted(blanks, 'blank')}.")
    if m > 50 and np.median(np.sort(np.abs(correlations))[:, -2]) > 0.95:
        notes.append("Most variables are nearly copies of another, so the search may have stopped short of the best.")
    if skewed := [matrix.columns[j] for j in used[np.abs(np.nanmean(rows**3, axis=0)) > 2 + 10 / math.sqrt(n)]]:
        notes.append(f"Strong skew can fake edges; consider logarithms of {listing(skewed)}.")
    return Found(outcome, FittedGraph(list(matrix.columns), used, mean, deviations, precision), notes)


def _usable(matrix: Matrix, rows: Floats, varying: Ints) -> tuple[Ints, list[str]]:
    """Without the columns that would let the code fall for ever."""
    names, rows = [matrix.columns[j] for j in varying], rows[:, varying]
    repeated = copies(rows.T)
    kept = np.delete(np.arange(len(varying)), list(repeated))
    derived = list(combinations(rows[:, kept].T @ rows[:, kept] / len(rows))) if len(rows) > len(kept) + 1 else []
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
    return used, notes


def _path(method: str, settings: Settings) -> Callable[[Floats, float], Iterable[Step]]:
    if method == "lnml-lasso":
        return partial(gradient.gradient_fit, rng=task_rng(settings.seed))
    return {"two-part": paths.two_part_path, "lnml-pairwise": paths.pairwise_path, "ulnml": paths.ulnml_fit}[method]


def _decide(
    path: Iterable[Step], method: str, degrees: float, constant: float, settings: Settings
) -> tuple[Outcome[Step], bool]:
    """And whether the time limit cut the path short."""
    steps, rows, is_late = dict[int, Step](), [], False
    for step in path:
        steps[step.edges] = min(steps.get(step.edges, step), step, key=lambda rival: rival.length)
        if is_late := monotonic() > settings.deadline:
            break
    for k, step in sorted(steps.items()):
        data, m = step.loss + degrees * constant, step.precision.shape[0]
        likelihood = -data * (degrees + 1) / degrees
        bic = classical_scores(likelihood, k + 2 * m, degrees + 1)["bic"]
        scores = {method: data + step.cost, "ebic": bic + 2 * k * math.log(m), "bic": bic}
        details = {} if math.isnan(step.threshold) else {"threshold": step.threshold}
        terms = {"data": data, "graph": step.cost}
        rows.append(
            Row(k, log_likelihood=likelihood, parameters=k + 2 * m, scores=scores, terms=terms, details=details)
        )
    return tabulate(rows, settings.criterion, lambda row: steps[row.k]), is_late
