"""Clusters in the data's own units."""

from collections.abc import Sequence

import numpy as np
from numpy.random import default_rng

from dnml.arrays import Floats
from dnml.families.clusters.fitted import FittedClusters
from dnml.families.clusters.model.extended_model import ExtendedModel
from dnml.mixture.fitted import Memberships
from dnml.mixture.model.gaussian.model import GaussianModel
from dnml.mixture.model.gaussian.transform import POWERS
from dnml.report.exhibits import Cell, Chart, Exhibit, Heatmap, ReportTable, Series

DOUBTFUL = 0.8
_MOST_POINTS = 2_000
_MOST_COLUMNS = 40


def cluster_exhibits(fitted: FittedClusters, values: Floats, memberships: Memberships) -> list[Exhibit]:
    """`values` are the measurements, transformed if the model's were."""
    model, m = fitted.gaussian, len(values)
    clusters = [f"cluster {group}" for group in range(len(model.shares))]
    powers = fitted.transform.powers if fitted.transform else np.ones(m)
    names = [f"{name} ({POWERS[p]})" if p != 1 else name for name, p in zip(fitted.columns, powers, strict=False)]

    def rows_of(columns: Sequence[str], numbers: Floats) -> list[list[Cell]]:
        return [[column, *row] for column, row in zip(columns, numbers.T.tolist(), strict=False)]

    means, header = rows_of(fitted.columns, fitted.means), ["column", *clusters]
    if isinstance(mixed := fitted.components, ExtendedModel):
        tables = zip(fitted.columns[m:], fitted.names, mixed.categories.probabilities, strict=False)
        means += [row for item, own, table in tables for row in rows_of([f"{item}: {a}" for a in own], table.round(4))]
        means += rows_of(fitted.columns[m + len(fitted.names) :], mixed.rates.round(6))
    caption = "In the data's own units." + " For a transformed column, the median." * bool(fitted.transform)
    exhibits: list[Exhibit] = [
        _projection(names, model, values, memberships),
        ReportTable("means", "Means", header, means, caption, in_terminal=len(clusters) <= 40),
        ReportTable("deviations", "Standard deviations", header, rows_of(names, model.deviations), in_terminal=False),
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
    rows = usable = np.flatnonzero(~np.isnan(values).all(axis=0))
    caption = f"Rings mark rows whose cluster is less than {DOUBTFUL:.0%} sure."
    if len(usable) > _MOST_POINTS:
        rows = np.sort(default_rng(0).choice(usable, _MOST_POINTS, replace=False))
        caption += f" A random {_MOST_POINTS:,} of the {len(usable):,} rows are drawn."
    labels, probabilities = memberships.labels[rows], memberships.probabilities[rows]
    filled = np.where(np.isnan(values[:, rows].T), probabilities @ model.means, values[:, rows].T)
    if len(names) == 1:
        points, axes = (np.c_[filled, labels + default_rng(0).uniform(-0.3, 0.3, len(rows))], [names[0], "cluster"])
    elif len(names) == 2:
        points, axes = filled, list(names)
    else:
        points, axes = _principal_plane((filled - model.center) / model.scale)
    series = [
        Series(f"cluster {group}", points[labels == group, 0], points[labels == group, 1], "points", group)
        for group in range(len(model.shares))
    ]
    if (labels < 0).any():
        series.append(Series("outliers", points[labels < 0, 0], points[labels < 0, 1], "points", -1))
    if (doubtful := (probabilities.max(axis=1) < DOUBTFUL) & (labels >= 0)).any():
        series.append(Series("doubtful", points[doubtful, 0], points[doubtful, 1], "rings", -1))
    return Chart("projection", "The rows, by cluster", series, axes[0], axes[1], caption)


def _principal_plane(standard: Floats) -> tuple[Floats, list[str]]:
    standard = standard - standard.mean(axis=0)
    is_tall = len(standard) >= standard.shape[1]
    variances, vectors = np.linalg.eigh(standard.T @ standard if is_tall else standard @ standard.T)
    top, shares = vectors[:, :-3:-1], variances[:-3:-1].clip(0) / variances.sum()
    axes = [f"principal component {j + 1} ({share:.0%} of the variance)" for j, share in enumerate(shares)]
    return standard @ top if is_tall else top * np.sqrt(variances[:-3:-1].clip(0)), axes
