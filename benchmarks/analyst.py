"""What an analyst reports beside K: its certainty, standard errors, covariates, selected variables, robustness."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import default_rng

import dnml
from benchmarks.harness import in_fresh_process, targets, timed
from dnml.datasets import make_blocks, make_classes, make_clusters, make_factors, make_parts, make_topics

POLCA_ERRORS = """
suppressMessages(library(poLCA)); d <- read.csv(commandArgs(TRUE)[1]); set.seed(0)
fit <- poLCA(as.formula(paste0("cbind(", paste(names(d), collapse = ","), ") ~ 1")), d, 3, nrep = 30, maxiter = 20000,
             verbose = FALSE)
cat(fit$P, unlist(fit$probs), fit$P.se, unlist(fit$probs.se))
"""
STEPMIX_TEST = """
import sys, time, warnings, pandas
from stepmix import StepMix
from stepmix.bootstrap import blrt
warnings.simplefilter("ignore")
X = pandas.read_csv(sys.argv[1]).to_numpy() - 1
models = [StepMix(k, measurement="binary", n_init=6, random_state=0, verbose=0, progress_bar=0) for k in (2, 3)]
start = time.perf_counter()
p = blrt(*models, X, n_repetitions=100, random_state=0)
result = [time.perf_counter() - start, p]
"""


def _coded(frame):
    return frame.apply(lambda column: column.astype("category").cat.codes + 1)


def _error_ratios(bench, name):
    frame = _coded(pd.read_csv(bench.data / f"categorical/{name}.csv"))
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(file := Path(folder, "x.csv"), index=False)
        printed = bench.peer("polca", POLCA_ERRORS, file, seconds=200)
    estimates, errors = np.array(printed.split(), float).reshape(2, -1, 3)
    ours = dnml.LatentClassModel(3).fit(frame)
    found = ours.selection_.keys["standard_errors"]
    found = [found["shares"], *(item[answer] for item in found["probabilities"].values() for answer in sorted(item))]
    order = [np.abs(estimates[0] - share).argmin() for share in ours.weights_]
    return (np.array(found) / errors[:, order].clip(1e-300))[np.abs(estimates[:, order] - 0.5) < 0.49]


def _three_step_gap(bench, name, items, covariate, k):
    from stepmix import StepMix

    frame = pd.read_csv(bench.data / f"categorical/{name}.csv")
    frame = frame[[*frame.columns[:items], covariate]].dropna()
    X, values = _coded(frame.iloc[:, :items]).to_numpy() - 1, frame[[covariate]].to_numpy(float)
    ours = dnml.LatentClassModel(k, covariates=covariate).fit(frame)
    settings = {"n_steps": 3, "assignment": "modal", "n_init": 10, "random_state": 0, "verbose": 0, "progress_bar": 0}
    settings |= {"measurement": "categorical", "abs_tol": 1e-10, "max_iter": 5000}
    logit = {"method": "newton-raphson", "intercept": True, "max_iter": 1, "lr": 1.0}
    with warnings.catch_warnings(action="ignore"):
        ml = StepMix(k, structural="covariate", structural_params=logit, correction="ML", **settings).fit(X, values)
        bch = StepMix(k, structural="gaussian_unit", correction="BCH", **settings).fit(X, values)
    gaps = []
    for peer, key in ((ml, "beta"), (bch, "means")):
        order = pd.crosstab(ours.labels_, peer.predict(X)).to_numpy().argmax(axis=1)
        theirs = peer.get_parameters()["structural"][key][order]
        if key == "beta":
            rows, value, theirs = ours.selection_.keys["covariates"], "coefficient", (theirs[1:] - theirs[0])
        else:
            rows, value = dnml.LatentClassModel(k, outcomes=covariate).fit(frame).selection_.keys["outcomes"], "mean"
        gaps += [
            abs(row[value] - other) / row["standard_error"] for row, other in zip(rows, theirs.ravel(), strict=True)
        ]
    return max(gaps)


def estimates(bench):
    rows = []
    for name in ("carcinoma", "gss82"):
        ratios = _error_ratios(bench, name)
        measured = f"{ratios.min():.3f} to {ratios.max():.3f} ({len(ratios)} estimates)"
        rows.append((f"standard errors over poLCA's, {name}", "0.9 to 1.1", measured, np.abs(ratios - 1).max() <= 0.1))
    for case in (("cheating", 4, "GPA", 2), ("election", 12, "PARTY", 3)):
        gap = _three_step_gap(bench, *case)
        rows.append((f"three-step against StepMix, {case[0]}", "agree", f"within {gap:.3f} standard errors", gap < 0.2))
    return "\n\n".join([
        "## Standard errors and three-step estimates",
        "Standard errors at K = 3, of the estimates between 0.01 and 0.99. Three-step: the maximum-likelihood "
        "coefficients and the BCH means, on complete rows.",
        targets(*rows),
    ])  # fmt: skip


def planted_ranges(family, seed):
    rng = default_rng([seed, 77])
    k, n = int(rng.integers(1, 7)), int(np.exp(rng.uniform(np.log(100), np.log(2000))))
    if family == "classes":
        X = make_classes(n, rng.integers(5, 16), k, concentration=rng.uniform(0.3, 2), random_state=rng)[0]
        return k, dnml.LatentClassModel().fit(X).selection_
    if family == "topics":
        prior, length = rng.uniform(0.05, 0.35), int(np.exp(rng.uniform(np.log(20), np.log(200))))
        X = make_topics(max(100, n // 3), 300, k, length=length, alpha=prior, beta=prior, random_state=rng)[0]
        return k, dnml.TopicModel().fit(X).selection_
    if family == "blocks":
        X = make_blocks(n, k, degree=rng.uniform(8, 20), mixing=rng.uniform(0.1, 0.5), random_state=rng)[0]
        return k, dnml.BlockModel().fit(X).selection_
    if family == "PCA":
        X = make_factors(n, 20, rng.uniform(1, 6) * np.sqrt(20 / n) * np.geomspace(1, 5, k), random_state=rng)
        return k, dnml.PCA().fit(X).selection_
    if family == "NMF":
        return k, dnml.NMF().fit(make_parts((n // 5, 30), k, noise=rng.uniform(0.3, 2), random_state=rng)).selection_
    X = make_clusters(n, rng.integers(2, 7), k, separation=rng.uniform(2, 6), random_state=rng)[0]
    return k, dnml.GaussianMixture().fit(X).selection_


def plausible_range(bench):
    rows = []
    for family in ("classes", "clusters", "topics", "blocks", "PCA", "NMF"):
        runs = [planted_ranges(family, seed) for seed in range(1000, 1100)]
        true, (low, high) = np.array([k for k, _ in runs]), np.array([s.certainty.plausible for _, s in runs]).T
        held, exact = np.mean((low <= true) & (true <= high)), np.mean([s.k == k for k, s in runs])
        measured = f"{held:.0%}; {np.mean(high - low + 1):.1f} sizes wide on average; K itself is right in {exact:.0%}"
        rows.append((family, "holds the true K 90% of the time", measured, held >= 0.9))
    return "\n\n".join([
        "## The plausible range",
        "100 planted data sets per family: K from 1 to 6, up to 2,000 rows or nodes, from heavy overlap to clear "
        "separation. The ranges were calibrated on other draws from the same generators.",
        targets(*rows),
    ])  # fmt: skip


def _among_noise(family, seed):
    rng = default_rng([seed, 9])
    labels, relevant = rng.integers(3, size=600), sorted(rng.choice(50, 3, replace=False))
    if family == "classes":
        X = rng.integers(3, size=(600, 50))
        X[:, relevant] = np.where(rng.random((600, 3)) < 0.7, labels[:, None], X[:, relevant])
    else:
        X = rng.normal(size=(600, 50))
        X[:, relevant] += 3.5 * np.eye(3)[labels]
    model = (dnml.LatentClassModel if family == "classes" else dnml.GaussianMixture)(select_variables=True).fit(X)
    return (model.n_components_, model.columns_) == (3, [f"x{j}" for j in relevant])


def selected_variables(bench):
    right = {family: sum(_among_noise(family, seed) for seed in range(10)) for family in ("classes", "clusters")}
    return "\n\n".join([
        "## Selecting variables",
        "600 rows of 3 groups that differ in 3 columns of 50. A run is right if it finds K = 3 and exactly those.",
        targets(*((family, "9 of 10", f"{count} of 10", count >= 9) for family, count in right.items())),
    ])  # fmt: skip


def speed(bench):
    frame = _coded(pd.read_csv(bench.data / "categorical/cheating.csv").iloc[:, :4])
    model, ours = timed(lambda: dnml.LatentClassModel([2, 3], blrt=100).fit(frame), 2)
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(file := Path(folder, "x.csv"), index=False)
        seconds, p = (in_fresh_process(STEPMIX_TEST, file, seconds=60) or [[60, float("nan")]])[0]
    theirs = f"p = {p:.2f} in {seconds:.1f} s" if p == p else "not finished when it was stopped at 60 s"
    return "\n\n".join([
        "## The bootstrap likelihood-ratio test",
        f"Cheating data, 2 classes against 3, 100 replicates, 6 starts each. dnml: "
        f"p = {model.selection_.table[1].details['blrt_p']:.2f} in {ours:.2f} s. StepMix: {theirs}.",
        targets(("against StepMix", "20x", f"{'' if p == p else 'over '}{seconds / ours:.0f}x", seconds >= 20 * ours)),
    ])  # fmt: skip


SECTIONS = [estimates, plausible_range, selected_variables, speed]
