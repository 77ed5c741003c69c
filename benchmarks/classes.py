"""Latent classes, beside StepMix and poLCA."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import dnml
from benchmarks.harness import benefit, in_fresh_process, markdown_table, targets, timed
from benchmarks.mixtures import against_bic, benefit_curves, plot_curves, scaling_target
from benchmarks.tables import classes_suite

SEEDS = 5
STARTS = 10
POLCA = """
suppressMessages(library(poLCA)); given <- commandArgs(TRUE); d <- read.csv(given[1]); set.seed(0)
f <- as.formula(paste0("cbind(", paste(names(d), collapse = ","), ") ~ 1"))
fit <- function(k) poLCA(f, d, k, nrep = as.integer(given[3]), na.rm = FALSE, calc.se = FALSE, verbose = FALSE)$llik
seconds <- system.time(found <- sapply(1:as.integer(given[2]), fit))[["elapsed"]]
cat(seconds, found)
"""
STEPMIX = """
import sys, time, warnings, pandas
from stepmix import StepMix
warnings.simplefilter("ignore")
X = pandas.read_csv(sys.argv[1]).to_numpy(float) - 1
settings = dict(measurement="categorical_nan", n_init=int(sys.argv[3]), random_state=0, verbose=0, progress_bar=0)
start = time.perf_counter()
found = [StepMix(k, **settings).fit(X).score(X) * len(X) for k in range(1, int(sys.argv[2]) + 1)]
result = [time.perf_counter() - start, *found]
"""


def real_tables(bench):
    cases = classes_suite(bench.data)
    true = [case.k for case in cases]
    runs = [
        [
            dnml.LatentClassModel(columns=list(case.frame), random_state=seed).fit(case.frame).selection_
            for case in cases
        ]
        for seed in range(SEEDS)
    ]
    rows, means = [["accepted", *true, "", ""]], {}
    for name in ("default", "dnml", "bic", "aic"):
        chosen = [[s.k if name == "default" else s.choices[name] for s in run] for run in runs]
        means[name] = benefit(chosen, true)
        rows.append([name, *chosen[0], benefit(chosen[0], true), means[name]])
    measured = f"{rows[1][-2]:.2f}; {means['default']:.2f} over seeds"
    return "\n\n".join([
        "## Latent classes: real tables",
        f"Choices at the default seed, and the benefit there and over {SEEDS} seeds. BIC and AIC are read from the "
        "same fits, within the range that the default searched. The first four accepted counts are published BIC "
        "choices.",
        markdown_table(["", *(case.name for case in cases), "benefit", "mean over seeds"], rows),
        targets(("benefit", "0.75 or more", measured, means["default"] >= 0.75)),
    ])  # fmt: skip


def synthetic(bench):
    sizes, trials = [10, 30, 100, 300, 1000], 30

    def select(n, trial):
        rng = np.random.default_rng([n, trial])
        labels = rng.choice(5, n, p=rng.dirichlet(np.full(5, 5.0)))
        tables = [rng.dirichlet(np.full(rng.integers(4, 17), 0.3), 5) for _ in range(rng.integers(3, 7))]
        X = np.array([(rng.random((n, 1)) > table.cumsum(axis=1)[labels]).sum(axis=1) for table in tables]).T
        return dnml.LatentClassModel(range(2, 9), n_init=10).fit(X).selection_

    panels = {"5 classes": benefit_curves(select, sizes, trials, 5)}
    return "\n\n".join([
        "## Latent classes: the published synthetic experiment",
        f"Five classes, 3 to 6 items of 4 to 16 answers, K from 2 to 8, {trials} trials per size, as in the authors' "
        "scripts. Shares are Dirichlet(5) and answer probabilities Dirichlet(0.3), which are our settings.",
        bench.save_figure(plot_curves(panels, sizes), "classes-synthetic", "Benefit against sample size"),
        against_bic(panels, sizes),
    ])  # fmt: skip


def speed(bench):
    frame = pd.read_csv(bench.data / "categorical/house_votes_84.csv").drop(columns="label").dropna(how="all")
    model = dnml.LatentClassModel(range(1, 9), n_init=STARTS)
    _, ours = timed(lambda: model.fit(frame), 3)
    _, alone = timed(lambda: model.set_params(n_jobs=1).fit(frame), 3)
    found = np.array([row.log_likelihood for row in model.selection_.table])
    with tempfile.TemporaryDirectory() as folder:
        coded = frame.apply(lambda column: (column.astype("category").cat.codes + 1).replace(0, np.nan))
        coded.set_axis([f"q{j}" for j in range(frame.shape[1])], axis=1).to_csv(
            file := Path(folder, "x.csv"), index=False
        )
        stepmix = in_fresh_process(STEPMIX, file, 8, STARTS, seconds=300)[0]
        polca = list(map(float, bench.peer("polca", POLCA, file, 8, STARTS, seconds=300).split()))
    rows = []
    for name, factor, (seconds, *theirs) in (("StepMix", 20, stepmix), ("poLCA", 10, polca)):
        lead = found - theirs
        measured = f"{seconds / ours:.1f}x ({seconds:.2f} s); log-likelihoods {lead.min():+.2f} to {lead.max():+.2f}"
        rows.append((name, f"{factor}x, no worse", measured, seconds >= factor * ours and lead.min() > -0.05))
    return "\n\n".join([
        "## Latent classes: speed and memory",
        f"House votes, K = 1..8, {STARTS} random starts each. dnml takes {ours:.2f} s ({alone:.2f} s on one thread), "
        "with its splits and merges, all criteria and the description of the fit. The peers use one thread.",
        targets(*rows, scaling_target("LatentClassModel", "make_classes")),
    ])  # fmt: skip


SECTIONS = [real_tables, synthetic, speed]
