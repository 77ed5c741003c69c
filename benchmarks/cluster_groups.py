"""Groups of any shape, beside mclust, HDBSCAN and k-means by silhouette."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import numpy as np
from numpy.random import default_rng
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import scale

import dnml
from benchmarks.harness import benefit, markdown_table, targets
from benchmarks.tables import SECOND_SET, UNSEEN_SET, Case, clusters_suite, further_classes, groups_suite, r_tables
from dnml.families.clusters.model import joining

MCLUST = """
suppressMessages(library(mclust)); given <- commandArgs(TRUE); d <- read.csv(given[1]); set.seed(0)
seconds <- system.time(fit <- Mclust(d, G = 1:as.integer(given[2]), verbose = FALSE))[["elapsed"]]
cat(seconds, fit$G, fit$classification)
"""
MCLUST_SECONDS = 15
CHARGES = (0.0, joining.SMALLNESS, 2 * joining.SMALLNESS)
_HEADER = ["tables", "dnml", "mclust", "HDBSCAN", "k-means", "range"]
CLOUDS: dict[str, Callable] = {
    "gamma": lambda rng, shape: rng.gamma(2, size=shape),
    "log-normal": lambda rng, shape: rng.lognormal(0, 0.6, shape),
    "Student": lambda rng, shape: rng.normal(size=shape) / np.sqrt(rng.chisquare(4, (shape[0], 1)) / 4),
    "uniform": lambda rng, shape: rng.uniform(size=shape),
}


def mclust(bench, frame, most=9, seconds=MCLUST_SECONDS):
    """Seconds, K and labels; None if it ran out of time."""
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(file := Path(folder, "x.csv"), index=False)
        printed = bench.peer("mclust", MCLUST, file, most, seconds=seconds)
    if printed is None:
        return None
    taken, k, *labels = printed.split()
    return float(taken), int(k), labels


def _by_silhouette(X):
    groupings = (KMeans(k, n_init=3, random_state=0).fit_predict(X) for k in range(2, 21))
    return max(groupings, key=lambda labels: silhouette_score(X, labels, sample_size=1500, random_state=0))


def _answers(bench, case: Case):
    """Each method's number and labels, and dnml's plausible range. mclust is left out if it ran out of time."""
    model, X = dnml.GaussianMixture().fit(case.frame), scale(case.frame.to_numpy(float))
    dense = HDBSCAN(max(10, len(X) // 30), copy=True).fit_predict(X)
    found = {"dnml": (model.n_components_, model.labels_), "HDBSCAN": (max(1, dense.max() + 1), dense)}
    found["k-means"] = (labels := _by_silhouette(X)).max() + 1, labels
    if peer := mclust(bench, case.frame, 9 if case.k < 9 else 20):
        found["mclust"] = peer[1:]
    return found, model.selection_.certainty.plausible


def _scores(runs, method):
    """Benefit, and ARI where there are labels."""
    done = [(case, found[method]) for case, found, _ in runs if method in found]
    agreement = [adjusted_rand_score(case.labels, labels) for case, (_, labels) in done if case.labels is not None]
    return benefit([k for _, (k, _) in done], [case.k for case, _ in done]), float(np.mean(agreement))


def _coverage(runs):
    true, (low, high) = np.array([case.k for case, _, _ in runs]), np.array([own for _, _, own in runs]).T
    return float(np.mean((low <= true) & (true <= high))), float(np.median(high / low))


def _line(title, runs):
    cells = []
    for method in ("dnml", "mclust", "HDBSCAN", "k-means"):
        late = sum(method not in found for _, found, _ in runs)
        scores = "{:.2f}; {:.2f}".format(*_scores(runs, method)) if late < len(runs) else ""
        cells.append(scores + f" ({late} stopped)" * bool(late))
    return [title, len(runs), *cells, "{:.0%}; {:.1f}".format(*_coverage(runs))]


def _by_source(runs):
    """With the charge on small groups that does best on the other sources."""
    for charge in CHARGES:
        with patch.object(joining, "SMALLNESS", charge):
            for case, found, _ in runs:
                model = dnml.GaussianMixture().fit(case.frame)
                found[charge] = model.n_components_, model.labels_
    rows = []
    for source in sorted({case.name.split("-")[1] for case, _, _ in runs}):
        own, others = ([run for run in runs if (source in run[0].name) == is_own] for is_own in (True, False))
        charge = max(CHARGES, key=lambda charge, others=others: sum(_scores(others, charge)))
        rows.append([*_line(source, own), "{:.2f}; {:.2f}".format(*_scores(own, charge))])
    return markdown_table(["source", *_HEADER, "dnml, source left out"], rows)


def groups(bench):
    sets = {
        "shapes and classes": groups_suite(bench.data),
        "classic tables": clusters_suite(bench.data),
        "tables from R": r_tables(SECOND_SET),
        "further classes": further_classes(),
        "**unseen** tables from R": r_tables(UNSEEN_SET),
    }
    runs = {title: [(case, *_answers(bench, case)) for case in cases] for title, cases in sets.items()}
    suite = runs["shapes and classes"]
    real = [run for run in suite if run[0].name.startswith("real-")]
    lines = [_line(title, own) for title, own in runs.items()]
    lines.insert(1, _line("of those, real", real))
    missed = [
        f"{case.name.removeprefix('real-')} {found['dnml'][0]} ({case.k})"
        for own in runs.values()
        for case, found, _ in own
        if found["dnml"][0] != case.k
    ]
    clouds = [found["dnml"][0] for case, found, _ in suite if case.name.startswith("one-")]
    clouds += [dnml.GaussianMixture().fit(draw(default_rng(1), (30_000, 4))).n_components_ for draw in CLOUDS.values()]
    (score, agreement), (held, width) = _scores(suite, "dnml"), _coverage(real)
    real_agreement = _scores(real, "dnml")[1]
    classic = _scores(runs["classic tables"], "dnml")[0]
    return "\n\n".join([
        "## Clusters: groups in real tables and shapes",
        "A cell is benefit; adjusted Rand index (ARI), at default settings. *Range* is how often the plausible range "
        "holds the accepted count; and its median upper end over its lower. The first set has single clouds, skewed "
        "groups, shapes and classes from the KEEL repository. The default was designed with all but the unseen set in "
        "view, so only that row is free of tuning. Further classes are drawn at random, and kept if five nearest "
        "neighbours tell them apart at 97%. HDBSCAN (least size n/30, or 10) and k-means (K from 2 to 20, by "
        "silhouette) get standardised columns. mclust searches to 9, or 20 where the count is larger; tables on which "
        f"it is stopped at {MCLUST_SECONDS} s are left out of its score.",
        markdown_table(["", *_HEADER], lines),
        "The real classes again, by source. In the last column the charge on small groups is none, as it is or twice "
        "that, whichever does best on the other sources. The form of the rule was still chosen with all in view.",
        _by_source(real + runs["further classes"]),
        f"Every miss, with the accepted count: {', '.join(missed)}.",
        targets(
            ("shapes and classes: benefit", "0.85", f"{score:.2f}", round(score, 2) >= 0.85),
            ("shapes and classes: ARI", "0.85", f"{agreement:.2f}", round(agreement, 2) >= 0.85),
            ("the real ones: ARI", "0.70", f"{real_agreement:.2f}", round(real_agreement, 2) >= 0.7),
            ("the real ones: range", "80%; 2.0", f"{held:.0%}; {width:.1f}", held >= 0.8 and width <= 2),
            ("one cloud, 300 to 30,000 rows", "all give 1", f"{clouds.count(1)} of {len(clouds)}", set(clouds) == {1}),
            ("classic tables: benefit", "0.75", f"{classic:.2f}", round(classic, 2) >= 0.75),
        ),
    ])  # fmt: skip
