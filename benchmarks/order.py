"""The autoregressive order beside statsmodels."""

import math
from functools import partial

import numpy as np

import dnml
from benchmarks.harness import cpu_seconds, markdown_table, targets
from dnml.datasets import make_autoregression

SIZES = (50, 100, 300, 1000)


def highest(n):
    return min(n // 5, int(10 * math.log10(n)))


def planted(n, order, rng):
    """Partial autocorrelations are uniform on (-0.9, 0.9), and the last is 0.2 to 0.8 in size."""
    coefficients = np.zeros(0)
    for lag in range(1, order + 1):
        partial = rng.uniform(-0.9, 0.9) if lag < order else rng.uniform(0.2, 0.8) * rng.choice([-1, 1])
        coefficients = np.append(coefficients - partial * coefficients[::-1], partial)
    return make_autoregression(n, coefficients, random_state=rng.integers(2**31))


def choices(x):
    from statsmodels.tsa.ar_model import ar_select_order

    ours, theirs = dnml.Autoregression().fit(x).selection_.choices, ar_select_order(x, highest(len(x)))
    peers = [min(scores, key=scores.get) for scores in (theirs.aic, theirs.bic)]
    return [ours["snml"], ours["snml-forward"], *(len(lags) if lags else 0 for lags in peers)]


def accuracy(bench):
    rng, names = np.random.default_rng(1), ["snml (default)", "snml-forward", "statsmodels AIC", "statsmodels BIC"]
    orders = np.arange(700) % 7
    shares = np.array([np.mean([np.equal(choices(planted(n, k, rng)), k) for k in orders], axis=0) for n in SIZES])
    ours, _, *peers = shares.mean(axis=0)
    lynx = np.log10(np.loadtxt(bench.data / "series/lynx.csv", delimiter=",", skiprows=1)[:, 1])
    rows = [(f"n = {n:,}", *(f"{share:.3f}" for share in row)) for n, row in zip(SIZES, shares, strict=True)]
    return "\n\n".join([
        "## Order: exact recovery",
        "The share of 700 random stationary series, of orders 0 to 6, whose order is found. All methods search the "
        "same range. A share has a standard error of up to 0.02, so snml and BIC are close to a tie.",
        markdown_table(["", *names], [*rows, ("order of log10 lynx", *choices(lynx))]),
        targets(*(
            (f"mean, against {name}", f"at least {peer:.3f}", f"{ours:.3f}", ours >= peer)
            for name, peer in zip(names[2:], peers, strict=True)
        )),
    ])  # fmt: skip


def speed(bench):
    from statsmodels.tsa.ar_model import ar_select_order

    rows = []
    for n in (*SIZES, 10_000):
        x = make_autoregression(n)
        peer = cpu_seconds(lambda x=x: ar_select_order(x, highest(len(x))).model.fit(), 10)
        for name, criterion in (("lags alone", "snml"), ("default", "auto")):
            ours = cpu_seconds(partial(dnml.Autoregression(criterion=criterion).fit, x), 20)
            measured = f"{peer / ours:.1f}x ({ours * 1e3:.2f} ms)"
            rows.append((f"n = {n:,}, {name}", "5x statsmodels", measured, peer >= 5 * ours))
    return "\n\n".join([
        "## Order: speed",
        "CPU time to choose the order and fit it, over the same range. The default also searches for seasons, a trend "
        "and changes, which statsmodels does not.",
        targets(*rows),
    ])  # fmt: skip


SECTIONS = [accuracy, speed]
