"""Regression beside scikit-learn's cross-validated and Bayesian ones, and the regret of spike-and-tails."""

import warnings

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.random import default_rng
from sklearn.linear_model import ARDRegression, LassoCV, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import dnml
from benchmarks.harness import markdown_table, targets, timed
from benchmarks.regress_tables import DEVELOPMENT, ROWS, UNSEEN, padded, read_table
from dnml.datasets import make_regression
from dnml.online import SpikeAndTailsLocation

DIABETES = [(30, 10), (100, 10), (300, 10), (30, 100), (60, 100), (100, 100), (300, 100)]
PLANTED = [(50, 50, 5, 0), (50, 200, 5, 0), (100, 400, 10, 0.5), (100, 200, 40, 0), (100, 100, 100, 0)]
PEERS = {"LassoCV": LassoCV(), "RidgeCV": RidgeCV(np.logspace(-3, 5, 33)), "ARD": ARDRegression()}
OURS = ("mixture", "two-part", "ulnml", "lnml-lasso")


def settings(bench, seed):
    """Each name with X, y and the number of training rows, which come first."""
    rng = default_rng(seed)

    def shuffled(name):
        frame = pd.read_csv(bench.data / f"regression/{name}.csv", keep_default_na=False).sample(
            frac=1, random_state=rng
        )
        return frame.iloc[:, :-1], frame.iloc[:, -1].to_numpy(float)

    for n, d in DIABETES:
        X, y = shuffled("diabetes")
        yield f"diabetes {n} x {d}", np.hstack([X, rng.normal(size=(len(X), d - 10))]), y, n
    for n, d, k, correlation in PLANTED:
        yield (
            f"{k} planted, {n} x {d}",
            *make_regression(n + 1000, d, k, correlation=correlation, random_state=rng)[:2],
            n,
        )
    for name in ("prostate", "gasoline", "yarn", "ames"):
        X, y = shuffled(name)
        yield name, X, np.log(y) if name == "ames" else y, len(y) * 7 // 10


def errors(X, y, n, methods=OURS, peers=PEERS):
    dummies = pd.get_dummies(X).to_numpy(float) if isinstance(X, pd.DataFrame) else X
    runs = [(dnml.SparseRegression(method=method), X) for method in methods]
    runs += [(make_pipeline(StandardScaler(), peer), dummies) for peer in peers.values()]
    with warnings.catch_warnings(action="ignore"):
        return [np.sqrt(np.mean((model.fit(x[:n], y[:n]).predict(x[n:]) - y[n:]) ** 2)) for model, x in runs]


def accuracy(bench):
    found = {}
    for seed in range(1000, 1010):
        for name, X, y, n in settings(bench, seed):
            found.setdefault(name, []).append(errors(X, y, n))
    means = np.array([np.mean(runs, axis=0) for runs in found.values()])
    ratios = np.exp(np.log(means / means[:, 4:6].min(axis=1, keepdims=True)).mean(axis=0))
    rows = [[name, *(f"{value:#.3g}" for value in row)] for name, row in zip(found, means, strict=True)]
    noises = (make_regression(50, 100, 0, random_state=seed)[:2] for seed in range(1000, 1100))
    empty = sum(dnml.SparseRegression().fit(*data).n_components_ == 0 for data in noises)
    return "\n\n".join([
        "## Regression: prediction",
        "Mean test RMSE over 10 splits. Diabetes is padded with columns of noise. Planted sets have a signal of 3 and "
        "noise of 1. The last four train on 70% of the rows; Ames predicts the logarithm of the price. The "
        "last row is a geometric mean.",
        markdown_table(["", *OURS, *PEERS], [*rows, ["mean ratio to the better CV", *(f"{r:.3f}" for r in ratios)]]),
        targets(
            ("the default", "0.97, and below ARD", f"{ratios[0]:.3f}", ratios[0] <= min(0.97, ratios[-1])),
            ("pure noise, 50 x 100: nothing selected", "95 of 100", str(empty), empty >= 95),
        ),
    ])  # fmt: skip


def few_rows(bench):
    peers, ratios, rows = {"LassoCV": PEERS["LassoCV"]}, [], []
    for name, source in UNSEEN.items():
        X, y = read_table(*source)
        runs = [[errors(*padded(X, y, seed, copies), ROWS, OURS[:1], peers) for seed in range(9)] for copies in (0, 1)]
        ratios.append(np.divide(*np.mean(runs, axis=1).T))
        rows.append([name, X.shape[1], *(f"{ratio:.3f}" for ratio in ratios[-1])])
    means = np.exp(np.log(ratios).mean(axis=0))
    return "\n\n".join([
        "## Regression: real tables with few rows",
        f"The default's RMSE over LassoCV's, on 9 splits with {ROWS} rows to train and 20 to 100 added columns. "
        "These are independent noise, or shuffled copies of the table, which keep its correlations. The tables come "
        f"from R packages, and played no part in development, which used {len(DEVELOPMENT)} others.",
        markdown_table(["table", "own columns", "with noise", "with copies"], rows),
        targets(*(
            (f"geometric mean, with {kind}", "at most 1", f"{mean:.3f}", mean <= 1)
            for kind, mean in zip(("noise", "copies"), means, strict=True)
        )),
    ])  # fmt: skip


def regret(bench):
    n, sizes, curves = 100, 10 ** np.arange(6), {"spike-and-tails": [], "its bound": [], "Gaussian prior": []}
    for d in sizes.tolist():
        worst = [0.0, 0.0]
        for k in sorted({min(k, d) for k in (1, 2, 3, 5, 10)}):
            mean = np.append(np.full(k, 1 / k), np.zeros(d - k))
            predictor = SpikeAndTailsLocation(d, n).partial_fit(np.broadcast_to(mean, (n, d)))
            gaussian = (d * np.log1p(n) + n / (n + 1) * mean @ mean) / 2
            worst = np.maximum(worst, [predictor.code_length - n * d * np.log(2 * np.pi) / 2, gaussian])
        for curve, value in zip(curves.values(), (worst[0], predictor.bound, worst[1]), strict=True):
            curve.append(float(value))
    figure = Figure((6, 3.4), layout="constrained")
    ax = figure.add_subplot(xscale="log", yscale="log", xlabel="dimensions", ylabel="regret, nats")
    for (name, curve), style in zip(curves.items(), ("o-", "--", "s-"), strict=True):
        ax.plot(sizes, curve, style, label=name)
    ax.legend(frameon=False)
    return "\n\n".join([
        "## Regret in many dimensions",
        "Gaussian location over 100 steps: the worst regret among sparse means whose entries add up to 1.",
        markdown_table(["dimensions", *curves], zip(sizes, *curves.values(), strict=True)),
        bench.save_figure(figure, "spike-and-tails", "Regret against the number of dimensions"),
    ])  # fmt: skip


def speed(bench):
    rows = []
    for n, d, k in ((100, 400, 10), (1000, 5000, 20)):
        X, y, _ = make_regression(n, d, k)
        ours, theirs = (timed(lambda m=m, X=X, y=y: m.fit(X, y), 3)[1] for m in (dnml.SparseRegression(), LassoCV()))
        rows.append(
            (f"{n:,} x {d:,}", "no slower than LassoCV", f"{ours:.2f} s against {theirs:.2f} s", ours <= theirs)
        )
    return "## Regression: speed\n\n" + targets(*rows)


SECTIONS = [accuracy, few_rows, regret, speed]
