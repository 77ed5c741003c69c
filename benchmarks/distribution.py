"""How often the planted distribution is found, and whether the code lengths match their reference values."""

import runpy

import numpy as np

import dnml
from benchmarks.harness import ROOT, markdown_table, targets, timed
from dnml.datasets import make_distribution
from dnml.families.distribution.model.laws import LAWS

HARDER = {
    "gamma, shape 1.2": ("gamma", lambda rng, n: rng.gamma(1.2, size=n)),
    "gamma, shape 30": ("gamma", lambda rng, n: rng.gamma(30, size=n)),
    "Weibull, shape 3.6": ("weibull", lambda rng, n: rng.weibull(3.6, n)),
    "normal, 100 deviations from 0": ("normal", lambda rng, n: rng.normal(100, 1, n)),
    "exponential, rounded to a tenth of its mean": ("exponential", lambda rng, n: rng.exponential(size=n).round(1)),
}


def recovery(family, samples):
    found = []
    for x in samples:
        rows = dnml.Distribution().fit(x).selection_.variants
        found.append([min(rows, key=lambda row: row.scores[name]).variant == family for name in ("nml", "aic", "bic")])
    return np.mean(found, axis=0).tolist()


def accuracy(bench):
    seeds, rng = range(2000, 2200), np.random.default_rng(2)
    usual = {law: recovery(law, (make_distribution(1000, law, random_state=seed) for seed in seeds)) for law in LAWS}
    harder = {name: recovery(law, (draw(rng, 1000) for _ in seeds)) for name, (law, draw) in HARDER.items()}
    worst, simple = min(row[0] for row in usual.values()), usual["exponential"][0]
    return "\n\n".join([
        "## Distribution: the planted family",
        "The share of 200 samples of 1,000 values. The first eight rows are `make_distribution`'s. The rest are "
        "rounded or lie close to another family.",
        markdown_table(["planted", "nml", "AIC", "BIC"], [(name, *row) for name, row in (usual | harder).items()]),
        targets(
            ("the worst of the eight", "at least 0.90", f"{worst:.2f}", worst >= 0.9),
            ("the exponential, not a gamma or Weibull that holds it", "at least 0.90", f"{simple:.2f}", simple >= 0.9),
        ),
    ])  # fmt: skip


def reference(bench):
    checks = runpy.run_path(str(ROOT / "tests/codes/reference.py"))
    errors = [checks["error_of"](group, entry) for group, entries in checks["ENTRIES"].items() for entry in entries]
    within = sum(error <= 1 for error in errors)
    row = (
        "values of `tests/codes/reference.json` within tolerance",
        str(len(errors)),
        str(within),
        within == len(errors),
    )
    return "## Code lengths: reference values\n\n" + targets(row)


def speed(bench):
    rows = []
    for n in (1000, 100_000, 1_000_000):
        x = make_distribution(n)
        rows.append((f"{n:,}", f"{timed(lambda x=x: dnml.Distribution().fit(x), 2)[1]:.3f}"))
    return "## Distribution: speed\n\n" + markdown_table(["values", "seconds"], rows)


SECTIONS = [accuracy, reference, speed]
