"""Gaussian clusters, beside mclust and scikit-learn."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import dnml
from benchmarks.cluster_groups import groups, mclust
from benchmarks.harness import in_fresh_process, targets, timed
from benchmarks.mixtures import against_bic, benefit_curves, plot_curves, scaling_target
from benchmarks.tables import clusters_suite
from dnml.datasets import make_clusters

SKLEARN = """
import sys, time, warnings, numpy, pandas
from sklearn.mixture import GaussianMixture
warnings.simplefilter("ignore")
X = pandas.read_csv(sys.argv[1]).to_numpy()
GaussianMixture(2).fit(X[:50])
start = time.perf_counter()
fit = lambda k, form: GaussianMixture(k, covariance_type=form, n_init=2, random_state=0).fit(X)
fits = [fit(k, form) for k in range(1, 10) for form in ("spherical", "diag", "tied", "full")]
seconds = time.perf_counter() - start
least = lambda g: (numpy.linalg.eigvalsh(g.covariances_) if g.covariance_type in "full tied" else g.covariances_).min()
result = [seconds, [g.score(X) * len(X) for g in fits], [bool(least(g) < 2 * g.reg_covar) for g in fits]]
"""


def synthetic(bench):
    sizes, trials = [50, 100, 300, 1000, 3000], 10

    def select(shares, n, trial):
        rng = np.random.default_rng([len(shares), n, trial])
        labels = rng.choice(len(shares), n, p=shares)
        factors = rng.standard_normal((len(shares), 5, 8)) / 8**0.5
        X = rng.normal(0, 3, (len(shares), 5))[labels] + np.einsum(
            "nij,nj->ni", factors[labels], rng.normal(size=(n, 8))
        )
        return dnml.GaussianMixture(range(1, len(shares) + 4)).fit(X).selection_

    panels = {
        title: benefit_curves(lambda n, trial, shares=shares: select(shares, n, trial), sizes, trials, len(shares))
        for title, shares in {"10 clusters": [0.1] * 10, "5, two of them small": [0.3, 0.3, 0.3, 0.05, 0.05]}.items()
    }
    return "\n\n".join([
        "## Clusters: the published synthetic experiments",
        f"Five columns, {trials} trials per size. The centres (normal, standard deviation 3) and the covariances "
        "(Wishart, 8 degrees of freedom, mean the identity) are our settings.",
        bench.save_figure(plot_curves(panels, sizes), "clusters-synthetic", "Benefit against sample size"),
        against_bic(panels, sizes),
    ])  # fmt: skip


def speed(bench):
    frames = {
        case.name: case.frame for case in clusters_suite(bench.data) if case.name in ("iris", "wine", "unbalance")
    }
    frames["20,000 x 8"] = pd.DataFrame(make_clusters(20_000, 8, 5, separation=4)[0]).add_prefix("x")
    rows = []
    for name, frame in frames.items():
        frame = (frame - frame.mean()) / frame.std(ddof=0)
        four = dnml.GaussianMixture(range(1, 10), covariance="spherical,diagonal,tied,full", n_init=2)
        _, ours = timed(lambda: four.fit(frame), 2)  # noqa: B023
        with tempfile.TemporaryDirectory() as folder:
            frame.to_csv(file := Path(folder, "x.csv"), index=False)
            (seconds, theirs, collapsed), _ = in_fresh_process(SKLEARN, file, seconds=400)
        fits = zip(four.selection_.variants, theirs, collapsed, strict=True)
        pairs = [(row, other) for row, other, is_collapsed in fits if row.status == "ok" and not is_collapsed]
        leads = np.array([(row.log_likelihood - other) / len(frame) for row, other in pairs])
        no_worse = int((leads > -1e-3).sum())
        measured = f"{seconds / ours:.1f}x ({ours:.2f} s, {seconds:.2f} s); no worse in {no_worse} of {len(leads)} fits"
        rows.append((f"scikit-learn, {name}", "5x, no worse", measured, seconds >= 5 * ours and no_worse == len(leads)))
        _, ours = timed(lambda: dnml.GaussianMixture(range(1, 10)).fit(frame), 2)  # noqa: B023
        seconds = (mclust(bench, frame) or [120.0])[0]
        measured = f"{seconds / ours:.1f}x ({ours:.2f} s, {seconds:.2f} s)"
        rows.append((f"mclust, {name}", "5x", measured, seconds >= 5 * ours))
    return "\n\n".join([
        "## Clusters: speed and memory",
        "K = 1..9 on standardised columns. Against scikit-learn: its four forms, two starts each; a log-likelihood is "
        "no worse if within 0.001 per row, which is its own tolerance. Of the 36 fits, those are left out where it "
        "lets a covariance collapse to its floor on a few rows, which dnml does not. Against mclust: each at its "
        "defaults, 8 forms against 14; it is stopped at 120 s.",
        targets(*rows, scaling_target("GaussianMixture", "make_clusters")),
    ])  # fmt: skip


SECTIONS = [groups, synthetic, speed]
