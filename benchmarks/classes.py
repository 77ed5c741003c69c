"""Latent classes, beside StepMix and poLCA."""

import itertools
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import dnml
from benchmarks.harness import benefit, cpu_seconds, in_fresh_process, markdown_table, targets
from benchmarks.mixtures import against_bic, benefit_curves, plot_curves, scaling_target
from benchmarks.tables import classes_suite
from dnml.datasets import make_traits

SEEDS = 3
STARTS = 10
POLCA = """
suppressMessages(library(poLCA)); given <- commandArgs(TRUE); d <- read.csv(given[1]); set.seed(0)
f <- as.formula(paste0("cbind(", paste(names(d), collapse = ","), ") ~ 1"))
fit <- function(k) poLCA(f, d, k, nrep = as.integer(given[3]), na.rm = FALSE, calc.se = FALSE, verbose = FALSE)$llik
seconds <- system.time(found <- sapply(1:as.integer(given[2]), fit))[["elapsed"]]
cat(seconds, found)
"""
MEMORY = """
import sys, dnml
answers = dnml.datasets.make_traits(int(sys.argv[1]), 10)[0]
result = dnml.LatentClassModel(1, traits=1, n_jobs=1).fit(answers).traits_
"""
STEPMIX = """
import sys, time, warnings, pandas, threadpoolctl
from stepmix import StepMix
threadpoolctl.threadpool_limits(1)
warnings.simplefilter("ignore")
X = pandas.read_csv(sys.argv[1]).to_numpy(float) - 1
settings = dict(measurement="categorical_nan", n_init=int(sys.argv[3]), random_state=0, verbose=0, progress_bar=0)
settings["abs_tol"] = 1e-5
start = time.process_time()
found = [StepMix(k, **settings).fit(X).score(X) * len(X) for k in range(1, int(sys.argv[2]) + 1)]
result = [time.process_time() - start, *found]
"""


def fit_pair(frame, seed=0):
    """The default, plain classes, and the ratio of their CPU times."""
    found, times = [], [time.process_time()]
    for traits in (None, 0):
        model = dnml.LatentClassModel(columns=list(frame), traits=traits, random_state=seed, n_jobs=1)
        found.append(model.fit(frame).selection_)
        times.append(time.process_time())
    return *found, (times[1] - times[0]) / (times[2] - times[1])


def described(selection):
    return f"{selection.k} with {selection.keys['traits']} traits"


def real_tables(bench):
    cases = classes_suite(bench.data)
    true = [case.k for case in cases]
    fit_pair(cases[0].frame)
    pairs = [[fit_pair(case.frame, seed) for case in cases] for seed in range(SEEDS)]
    election = pd.read_csv(bench.data / "categorical/election.csv")
    ratings = [fit_pair(frame) for frame in (election.iloc[:, :12], election.drop(columns="AGE"))]
    rows, means = [["accepted", *true, "", ""]], {}
    for name in ("default", "dnml-soft", "dnml", "bic", "aic"):
        chosen = [[own.k if name == "default" else plain.choices[name] for own, plain, _ in run] for run in pairs]
        means[name] = benefit(chosen, true)
        rows.append([name, *chosen[0], benefit(chosen[0], true), means[name]])
    rows.insert(2, ["its traits", *(own.keys["traits"] for own, _, _ in pairs[0]), "", ""])
    ratios = np.median([[pair[2] for pair in run] for run in pairs], axis=0)
    rows.append(["time, default over plain", *(f"{ratio:.1f}" for ratio in ratios), "", ""])
    slowest, votes = max(*ratios, *(pair[2] for pair in ratings)), pairs[0][4][0]
    measured = f"{rows[1][-2]:.2f}; {means['default']:.2f} over seeds"
    return "\n\n".join([
        "## Latent classes: real tables",
        f"Choices at the default seed, and the benefit there and over {SEEDS} seeds. The criteria below the "
        "default choose among plain classes. The first four accepted counts are published BIC choices. Times are CPU "
        "time on one thread. These tables and the election data were looked at while the traits were designed.",
        markdown_table(["", *(case.name for case in cases), "benefit", "mean over seeds"], rows),
        targets(
            ("benefit", "0.70 or more", measured, means["default"] >= 0.7),
            ("House votes", "2 or 3, or a continuum", described(votes), votes.k <= 3),
            *(
                (f"election, {name}", "at most 4", f"{described(own)}; plain {plain.k}", own.k <= 4)
                for name, (own, plain, _) in zip(("12 items", "with 4 covariates as items"), ratings, strict=True)
            ),
            ("time against plain classes, slowest table", "at most 3x", f"{slowest:.1f}x", slowest <= 3),
        ),
    ])  # fmt: skip


def structures(bench):
    shapes = [(300, 6), (300, 12), (300, 30), (1000, 6), (1000, 10), (1000, 20), (3000, 12), (10_000, 6)]
    truths = {"1 trait": (1, 1), "2 traits": (2, 1), "2 classes": (0, 2), "3 classes": (0, 3)}
    truths |= {"2 classes with a trait": (1, 2), "3 classes with a trait": (1, 3)}
    rng, found = np.random.default_rng(2024), {name: [] for name in truths}
    fit_pair(pd.DataFrame(make_traits(100, 6)[0]))
    for (n, items), name in [*itertools.product(shapes * 2, truths), ((10_000, 30), "1 trait")]:
        traits, k = truths[name]
        answers = make_traits(n, items, traits, k, n_categories=rng.choice([2, 4, 5]), random_state=rng)[0]
        own, plain, ratio = fit_pair(pd.DataFrame(answers).add_prefix("q"))
        structure = "classes" if not traits else "both" if k > 1 else "continuum"
        found[name].append((own.keys["structure"] == structure, own.k == k, plain.k == k, items > 6, ratio))
    rows = [[name, len(own), *np.mean(own, axis=0)[:3].tolist()] for name, own in found.items()]
    trials = np.concatenate(list(found.values()))
    right, longer, ratios = trials.mean(axis=0), trials[trials[:, 3] > 0].mean(axis=0), trials[:, 4]
    peaks = [in_fresh_process(MEMORY, n, seconds=200)[1] for n in (2_000, 100_000, 200_000)]
    times = f"median {np.median(ratios):.1f}x, most {ratios.max():.1f}x"
    growth = (peaks[2] - peaks[0]) / (peaks[1] - peaks[0])
    return "\n\n".join([
        "## Latent classes: kinds or a continuum",
        "Data from `make_traits` at its default separation, with 300 to 10,000 rows and 6 to 30 items of 2, 4 or 5 "
        "answers. Shifts are drawn at random, so with 6 items some planted classes are not distinct. The search was "
        "designed on other draws of this generator. Times are CPU time on one thread.",
        markdown_table(["truth", "trials", "right structure", "right K", "right K with `--traits 0`"], rows),
        targets(
            ("right structure", "0.90", f"{right[0]:.2f}; {longer[0]:.2f} from 10 items", right[0] >= 0.9),
            ("right K", "0.85", f"{right[1]:.2f}; {longer[1]:.2f} from 10 items", right[1] >= 0.85),
            ("time against plain classes", "at most 3x", times, ratios.max() <= 3),
            ("added memory, 200,000 rows over 100,000", "about 2x", f"{growth:.1f}x ({peaks[2]:.2f} GB)", growth < 2.5),
        ),
    ])  # fmt: skip


def synthetic(bench):
    sizes, trials = [10, 30, 100, 300, 1000], 30

    def select(n, trial):
        rng = np.random.default_rng([n, trial])
        labels = rng.choice(5, n, p=rng.dirichlet(np.full(5, 5.0)))
        tables = [rng.dirichlet(np.full(rng.integers(4, 17), 0.3), 5) for _ in range(rng.integers(3, 7))]
        X = np.array([(rng.random((n, 1)) > table.cumsum(axis=1)[labels]).sum(axis=1) for table in tables]).T
        return dnml.LatentClassModel(range(2, 9), n_init=10, traits=0).fit(X).selection_

    panels = {"5 classes": benefit_curves(select, sizes, trials, 5)}
    return "\n\n".join([
        "## Latent classes: the published synthetic experiment",
        f"Five classes, 3 to 6 items of 4 to 16 answers, K from 2 to 8, {trials} trials per size, as in the authors' "
        "scripts. Shares are Dirichlet(5) and answer probabilities Dirichlet(0.3), which are our settings.",
        bench.save_figure(plot_curves(panels, sizes), "classes-synthetic", "Benefit against sample size"),
        against_bic(panels, sizes),
    ])  # fmt: skip


def _against_peers(bench, case):
    model = dnml.LatentClassModel(range(1, 9), n_init=STARTS, traits=0, n_jobs=1, columns=list(case.frame))
    ours = cpu_seconds(lambda: model.fit(case.frame), 3)
    # The same search. With few rows for each parameter, the default's table shows the shortest fit, not the likeliest.
    found = np.array([row.log_likelihood for row in model.set_params(criterion="bic").fit(case.frame).selection_.table])
    with tempfile.TemporaryDirectory() as folder:
        coded = case.frame.apply(lambda column: (column.astype("category").cat.codes + 1).replace(0, np.nan))
        coded.set_axis([f"q{j}" for j in range(coded.shape[1])], axis=1).to_csv(
            file := Path(folder, "x.csv"), index=False
        )
        stepmix = in_fresh_process(STEPMIX, file, 8, STARTS, seconds=300)[0]
        polca = list(map(float, bench.peer("polca", POLCA, file, 8, STARTS, seconds=300).split()))
    for name, factor, (seconds, *theirs) in (("StepMix", 30, stepmix), ("poLCA", 10, polca)):
        lead, times = found - theirs, f"{seconds / ours:.0f}x ({ours:.2f} s, {seconds:.2f} s)"
        measured = f"{times}; log-likelihoods {lead.min():+.2f} to {lead.max():+.2f}"
        yield f"{name}, {case.name}", f"{factor}x, no worse", measured, seconds >= factor * ours and lead.min() > -0.05


def speed(bench):
    cases = [case for case in classes_suite(bench.data) if case.name in ("house_votes_84", "dermatology")]
    rows = [row for case in cases for row in _against_peers(bench, case)]
    return "\n\n".join([
        "## Latent classes: speed and memory",
        f"Plain classes, K = 1..8, {STARTS} random starts each, on one thread. dnml's time includes its splits and "
        "merges, all criteria and the description of the fit. StepMix has a tolerance of 1e-5; at its default of 1e-10 "
        "it is far slower. Likelihoods are those of the likeliest fits, which `--criterion bic` shows. The last line "
        "uses two threads.",
        targets(*rows, scaling_target("LatentClassModel", "make_classes")),
    ])  # fmt: skip


SECTIONS = [real_tables, structures, synthetic, speed]
