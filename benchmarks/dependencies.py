"""Graphical models beside GraphicalLassoCV."""

import warnings

import numpy as np
import pandas as pd
from sklearn.covariance import GraphicalLassoCV

import dnml
from benchmarks.harness import in_fresh_process, markdown_table, targets, timed
from dnml.datasets import make_ring

LARGE = """
import time, dnml
from benchmarks.dependencies import f1
X, precision = dnml.datasets.make_ring(600, 1200)
start = time.perf_counter()
result = [f1(dnml.GraphicalModel().fit(X).precision_, precision), time.perf_counter() - start]
"""
METHODS = ("two-part", "lnml-pairwise", "ulnml", "lnml-lasso")


def f1(estimate, truth):
    found, true = (np.triu(np.abs(matrix) > 1e-12, 1) for matrix in (estimate, truth))
    return float(2 * (found & true).sum() / (found.sum() + true.sum()))


def divergence(estimate, truth):
    product = np.linalg.solve(truth, estimate)
    return (np.trace(product) - len(truth) - np.linalg.slogdet(product)[1]) / 2


def _measured(model, m, n):
    runs = []
    for seed in range(1000, 1005):
        X, truth = make_ring(n, m, random_state=seed)
        with warnings.catch_warnings(action="ignore"):
            seconds = timed(lambda X=X: model.fit(X))[1]
        runs.append([divergence(model.precision_, truth), f1(model.precision_, truth), seconds])
    return np.mean(runs, axis=0)


def ring(bench):
    dnml.GraphicalModel().fit(make_ring()[0])
    models = {name: dnml.GraphicalModel(method=name) for name in METHODS} | {"GraphicalLassoCV": GraphicalLassoCV()}
    found = {
        (m, n): {name: _measured(model, m, n) for name, model in models.items() if m <= 40 or name != "lnml-lasso"}
        for m, n in ((20, 100), (20, 1000), (100, 100), (100, 400))
    }
    rows = [
        [f"{m}, {n}", *("{:.2f} / {:.2f}".format(*own[name]) if name in own else "" for name in models)]
        for (m, n), own in found.items()
    ]
    (_, score, ours), theirs = found[100, 400]["two-part"], found[100, 400]["GraphicalLassoCV"][2]
    ratio = found[100, 100]["lnml-pairwise"][0] / found[100, 100]["GraphicalLassoCV"][0]
    (large, seconds), peak = in_fresh_process(LARGE, seconds=900)
    measured = f"{large:.3f}, {peak:.2f} GB, {seconds:.0f} s"
    return "\n\n".join([
        "## Dependencies: the double ring",
        "KL divergence from the truth / F1 of the edges, as means over 5 samples.",
        markdown_table(["variables, rows", *models], rows),
        targets(
            ("100, 400: F1", "0.93", f"{score:.3f}", score >= 0.93),
            ("100, 400: speed", "10x GraphicalLassoCV", f"{theirs / ours:.0f}x ({ours:.2f} s)", theirs >= 10 * ours),
            ("100, 100: KL of lnml-pairwise", "1.1 of GraphicalLassoCV's", f"{ratio:.2f}", ratio <= 1.1),
            ("1200, 600", "F1 0.93, under 1 GB", measured, large >= 0.93 and peak < 1),
        ),
    ])  # fmt: skip


def sachs(bench):
    raw = pd.read_csv(bench.data / "regression/sachs.csv")
    truth = pd.DataFrame(0.0, raw.columns, raw.columns)
    for first, second in pd.read_csv(bench.data / "regression/sachs.edges.csv").to_numpy():
        truth.loc[first, second] = truth.loc[second, first] = 1
    rows, known = [], truth.to_numpy()[upper := np.triu_indices(len(truth), 1)] > 0
    for scale, frame in (("raw", raw), ("logarithms", np.log(raw))):
        for model in (dnml.GraphicalModel(), GraphicalLassoCV()):
            with warnings.catch_warnings(action="ignore"):
                precision = model.fit((frame - frame.mean()) / frame.std()).precision_
            sizes = np.abs(precision / np.sqrt(np.outer(*[precision.diagonal()] * 2)))[upper]
            counts = (sizes > 0).sum(), known[sizes > 0].sum(), known[np.argsort(-sizes)[: known.sum()]].sum()
            rows.append([scale, type(model).__name__, *counts, f1(precision, truth.to_numpy())])
    return "\n\n".join([
        "## Dependencies: the Sachs proteins",
        "7,466 cells and 11 proteins, against 18 known edges. The file pools experiments and is far from Gaussian, so "
        "most pairs really do depend on each other in it, and both tools find many more edges than are known.",
        markdown_table(["", "", "edges", "known among them", "known among the strongest 18", "F1"], rows),
    ])  # fmt: skip


SECTIONS = [ring, sachs]
