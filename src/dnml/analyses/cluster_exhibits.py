"""Clusters in the data's own units."""

from collections.abc import Sequence

import numpy as np
from numpy.random import default_rng

from dnml.analyses.mixtures import Memberships
from dnml.arrays import Floats
from dnml.models.gaussian.model import GaussianModel
from dnml.report.exhibits import Cell, Chart, Exhibit, Heatmap, Series, Sheet

DOUBTFUL = 0.8
_MOST_POINTS = 2_000
_MOST_COLUMNS = 40


def cluster_exhibits(
    names: Sequence[str], model: GaussianModel, values: Floats, memberships: Memberships
) -> list[Exhibit]:
    clusters = [f"cluster {group}" for group in range(len(model.shares))]

    def sheet(name: str, title: str, numbers: Floats, in_terminal: bool) -> Sheet:
        rows: list[list[Cell]] = [[column, *row] for column, row in zip(names, numbers.T.tolist(), strict=True)]
        return Sheet(name, title, ["column", *clusters], rows, "In the data's own units.", "", in_terminal)

    exhibits: list[Exhibit] = [
        _projection(names, model, values, memberships),
        sheet("means", "Means", model.means, len(clusters) <= 40),
        sheet("deviations", "Standard deviations", model.deviations, False),
    ]
    if len(names) > 2 and len(clusters) > 1:
        shown = np.sort(np.argsort(-(model.shares @ model.standard_means**2), kind="stable")[:_MOST_COLUMNS])
        caption = f"The {len(shown)} columns that differ most between the clusters." if len(shown) < len(names) else ""
        heatmap = Heatmap(
            "profile", "How the clusters differ", model.standard_means.T[shown], "mean, standardised",
            [names[j] for j in shown], [str(group) for group in range(len(clusters))], "cluster",
            caption=caption, is_signed=True,
        )  # fmt: skip
        exhibits.append(heatmap)
    return exhibits


def _projection(names: Sequence[str], model: GaussianModel, values: Floats, memberships: Memberships) -> Chart:
    rows = usable = np.flatnonzero(memberships.labels >= 0)
    caption = f"Rings mark rows whose cluster is less than {DOUBTFUL:.0%} sure."
    if len(usable) > _MOST_POINTS:
        rows = np.sort(default_rng(0).choice(usable, _MOST_POINTS, replace=False))
        caption += f" A random {_MOST_POINTS:,} of the {len(usable):,} rows are drawn."
    labels, probabilities = memberships.labels[rows], memberships.probabilities[rows]
    filled = np.where(np.isnan(values[:, rows].T), probabilities @ model.means, values[:, rows].T)
    if len(names) == 1:
        points, axes = (
            np.c_[filled, labels + default_rng(0).uniform(-0.3, 0.3, len(rows))],
            [names[0], "cluster"],
        )
    elif len(names) == 2:
        points, axes = filled, list(names)
    else:
        points, axes = _principal_plane((filled - model.center) / model.scale)
    series = [
        Series(f"cluster {group}", points[labels == group, 0], points[labels == group, 1], "points", group)
        for group in range(len(model.shares))
    ]
    if (doubtful := probabilities.max(axis=1) < DOUBTFUL).any():
        series.append(Series("doubtful", points[doubtful, 0], points[doubtful, 1], "rings", -1))
    return Chart("projection", "The rows, by cluster", series, axes[0], axes[1], caption)


def _principal_plane(standard: Floats) -> tuple[Floats, list[str]]:
    standard = standard - standard.mean(axis=0)
    is_tall = len(standard) >= standard.shape[1]
    variances, vectors = np.linalg.eigh(standard.T @ standard if is_tall else standard @ standard.T)
    top, shares = vectors[:, :-3:-1], variances[:-3:-1].clip(0) / variances.sum()
    axes = [f"principal component {j + 1} ({share:.0%} of the variance)" for j, share in enumerate(shares)]
    return standard @ top if is_tall else top * np.sqrt(variances[:-3:-1].clip(0)), axes
