"""What the class and cluster benchmarks share."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.figure import Figure

from benchmarks.harness import benefit, in_fresh_process, markdown_table

SCALING = """
import time, dnml
from dnml.datasets import {make}
seconds = []
for rows in (2_000, 100_000, 1_000_000):
    X = {make}(rows, 10, 5)[0]
    start = time.perf_counter()
    k = dnml.{estimator}(range(1, 11)).fit(X).n_components_
    seconds.append(time.perf_counter() - start)
result = [k, *seconds[1:]]
"""


def scaling_target(estimator: str, make: str) -> tuple[str, str, str, bool]:
    (k, small, large), peak = in_fresh_process(SCALING.format(estimator=estimator, make=make), seconds=900)
    measured = f"{peak:.2f} GB; {large:.1f} s, {large / small:.1f}x; K = {k} (planted 5)"
    return "1,000,000 x 10, K = 1..10", "under 1.5 GB; 12x 100,000 rows", measured, peak < 1.5 and large <= 12 * small


def benefit_curves(select: Callable[[int, int], object], sizes: Sequence[int], trials: int, true: int) -> dict:
    """Each criterion's benefit at each sample size. `select(n, trial)` gives a Selection."""
    curves: dict[str, list[float]] = {}
    for n in sizes:
        chosen = [{"default": s.k, **s.choices} for s in (select(n, trial) for trial in range(trials))]
        for name in chosen[0]:
            curves.setdefault(name, []).append(benefit([one[name] for one in chosen], true))
    return curves


def plot_curves(panels: dict[str, dict], sizes: Sequence[int]) -> Figure:
    figure = Figure(figsize=(1.5 + 4.5 * len(panels), 3.6), layout="constrained")
    for ax, (title, curves) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True):
        for name, values in curves.items():
            bold = {"default": {"color": "black", "linewidth": 2.5}, "bic": {"linewidth": 2.5}}
            ax.plot(sizes, values, label=name, **bold.get(name, {"linewidth": 1, "linestyle": "--"}))
        ax.set(xscale="log", xlabel="rows", ylabel="benefit", title=title, ylim=(-0.03, 1.03))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def against_bic(panels: dict[str, dict], sizes: Sequence[int]) -> str:
    rows = []
    for title, curves in panels.items():
        behind = [
            str(n) for n, gap in zip(sizes, np.subtract(curves["default"], curves["bic"]), strict=True) if gap < 0
        ]
        rows.append([f"{title}: default", *curves["default"], f"**no**: {', '.join(behind)}" if behind else "yes"])
        rows.append([f"{title}: BIC", *curves["bic"], ""])
    return markdown_table(["rows", *map(str, sizes), "never behind BIC"], rows)
