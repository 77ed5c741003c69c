"""How often the planted distribution is found, and whether the code lengths match their reference values."""

import runpy
from functools import partial
from time import process_time
from timeit import repeat

import numpy as np
from scipy import optimize, stats
from scipy.special import expit, log_expit

import dnml
from benchmarks.harness import ROOT, markdown_table, targets
from dnml.datasets import make_distribution
from dnml.families.distribution.model.laws import LAWS

HARDER = {
    "gamma, shape 1.2": ("gamma", lambda rng, n: rng.gamma(1.2, size=n)),
    "gamma, shape 30": ("gamma", lambda rng, n: rng.gamma(30, size=n)),
    "Weibull, shape 3.6": ("weibull", lambda rng, n: rng.weibull(3.6, n)),
    "normal, 100 deviations from 0": ("normal", lambda rng, n: rng.normal(100, 1, n)),
    "exponential, rounded to a tenth of its mean": ("exponential", lambda rng, n: rng.exponential(size=n).round(1)),
}
MISFITS = {
    "two normals, 4 deviations apart": lambda rng, n: rng.normal(rng.choice([10, 14], n)),
    "uniform from 5 to 9": lambda rng, n: rng.uniform(5, 9, n),
    "5 + an exponential": lambda rng, n: 5 + rng.exponential(size=n),
    "two Poissons, means 2 and 10": lambda rng, n: rng.poisson(rng.choice([2, 10], n)),
    "half zeros, half gamma": lambda rng, n: rng.gamma(2, size=n) * rng.integers(2, size=n),
}


def _likeliest(log_mass, start):
    return -optimize.minimize(lambda point: -log_mass(*point), start, method="Nelder-Mead").fun


def _count_fits(x):
    """SciPy has no zero-inflated laws, so its optimiser fits its mass functions."""
    (values, times), mean = np.unique(x, return_counts=True), x.mean()

    def poisson(log_mean):
        return stats.poisson.logpmf(values, np.exp(log_mean))

    def negative_binomial(log_mean, log_size):
        return stats.nbinom.logpmf(values, np.exp(log_size), expit(log_size - log_mean))

    def inflated(law):
        return lambda z, *rest: times @ np.logaddexp(np.log(expit(z) * (values == 0)), log_expit(-z) + law(*rest))

    yield "poisson", times @ poisson(start := np.log(mean)), 1
    yield "geometric", times @ stats.geom.logpmf(values + 1, 1 / (1 + mean)), 1
    yield "negative-binomial", _likeliest(lambda *point: times @ negative_binomial(*point), [start, 1]), 2
    yield "zero-inflated-poisson", _likeliest(inflated(poisson), [-1, start]), 2
    yield "zero-inflated-negative-binomial", _likeliest(inflated(negative_binomial), [-1, start, 1]), 3
    if values[0] > 0:
        yield "discrete-power-law", _likeliest(lambda a: times @ stats.zipf.logpmf(values, 1 + np.exp(a)), [0.5]), 1


def _continuous_fits(x):
    is_positive = x.min() > 0
    suits = {"real": True, "non-negative": x.min() >= 0, "positive": is_positive, "shares": is_positive and x.max() < 1}
    for name, law in LAWS.items():
        if suits.get(law.support):
            fixed = {"real": {}, "shares": {"floc": 0, "fscale": 1}}.get(law.support, {"floc": 0})
            # From SciPy's own start, the fit of Student's t often stalls.
            found = stats.t.fit(x, 5, loc=x.mean(), scale=x.std()) if name == "student-t" else law.scipy.fit(x, **fixed)
            yield name, law.scipy.logpdf(x, *found).sum(), len(found) - len(fixed)


def by_scipy(x):
    """The least BIC. Counts are offered only the laws of counts."""
    with np.errstate(all="ignore"):
        fits = list(_continuous_fits(x) if (x % 1).any() else _count_fits(x))
    return min(fits, key=lambda fit: fit[2] * np.log(len(x)) - 2 * fit[1])[0]


def recovery(family, samples):
    fitted = [(dnml.Distribution().fit(x), by_scipy(x)) for x in samples]
    found = [(ours.family_ == family, theirs == family, not ours.fits_) for ours, theirs in fitted]
    return np.mean(found, axis=0).tolist()


def accuracy(bench):
    seeds, rng = range(3000, 3050), np.random.default_rng(2)
    usual = {law: recovery(law, (make_distribution(1000, law, random_state=seed) for seed in seeds)) for law in LAWS}
    harder = {name: recovery(law, (draw(rng, 1000) for _ in seeds)) for name, (law, draw) in HARDER.items()}
    worst, (ours, theirs, _) = min(row[0] for row in usual.values()), np.mean(list(usual.values()), axis=0)
    rows = [(name, *row) for name, row in (usual | harder).items()]
    return "\n\n".join([
        "## Distribution: the planted family",
        f"The share of {len(seeds)} samples of 1,000 values. The first {len(LAWS)} rows are `make_distribution`'s. The "
        "rest are rounded or lie close to another family. The peer takes the least BIC over SciPy's fits of the same "
        "families, and is told whether the values are counts.",
        markdown_table(["planted", "dnml", "BIC over SciPy", "dnml says that none fits"], rows),
        targets(
            (f"the worst of the {len(LAWS)}", "at least 0.90", f"{worst:.2f}", worst >= 0.9),
            ("their mean", f"at least BIC's {theirs:.3f}", f"{ours:.3f}", ours >= theirs),
        ),
    ])  # fmt: skip


def misfits(bench):
    rng, sizes = np.random.default_rng(3), (200, 1000, 5000)
    rows = [
        [name, *(float(np.mean([not dnml.Distribution().fit(draw(rng, n)).fits_ for _ in range(10)])) for n in sizes)]
        for name, draw in MISFITS.items()
    ]
    return "\n\n".join([
        "## Distribution: when no family fits",
        "The share of 10 samples in which the histogram's code is shorter than every family's.",
        markdown_table(["values", *map(str, sizes)], rows),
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
        seconds = repeat(partial(dnml.Distribution().fit, x), timer=process_time, repeat=3, number=1)
        rows.append((f"{n:,}", f"{min(seconds):.3f}"))
    return "## Distribution: speed\n\n" + markdown_table(["values", "CPU seconds"], rows)


SECTIONS = [accuracy, misfits, reference, speed]
