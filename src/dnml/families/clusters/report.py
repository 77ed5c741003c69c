"""Clusters in the data's own units."""

from collections.abc import Sequence

import numpy as np
from numpy.random import default_rng

from dnml.arrays import Floats, Ints
from dnml.families.clusters.fitted import FittedClusters
from dnml.families.clusters.model.extended_model import ExtendedModel
from dnml.families.clusters.model.profiles import ProfileErrors, moments_of
from dnml.families.clusters.model.transform import POWERS
from dnml.mixture.fitted import Memberships
from dnml.report.exhibits import Cell, Chart, Exhibit, Heatmap, ReportTable, Series

DOUBTFUL = 0.8
_MOST_POINTS = 2_000
_MOST_COLUMNS = 40


def cluster_exhibits(
    fitted: FittedClusters, values: Floats, memberships: Memberships, errors: ProfileErrors | None
) -> list[Exhibit]:
    """`values` are the measurements, transformed if the model's were."""
    (means, covariances), shares, m = fitted.profile, fitted.components.shares, len(values)
    clusters = [f"cluster {group}" for group in range(len(shares))]
    powers = fitted.transform.powers if fitted.transform else np.ones(m)
    names = [f"{name} ({POWERS[p]})" if p != 1 else name for name, p in zip(fitted.columns, powers, strict=False)]

    def rows_of(columns: Sequence[str], numbers: Floats) -> list[list[Cell]]:
        return [[column, *row] for column, row in zip(columns, numbers.T.tolist(), strict=False)]

    rows, header = rows_of(fitted.columns, means), ["column", *clusters]
    if isinstance(mixed := fitted.components, ExtendedModel):
        tables = zip(fitted.columns[m:], fitted.names, mixed.categories.probabilities, strict=False)
        rows += [row for item, own, table in tables for row in rows_of([f"{item}: {a}" for a in own], table.round(4))]
        rows += rows_of(fitted.columns[m + len(fitted.names) :], mixed.rates.round(6))
    has_medians = bool(fitted.transform and not fitted.moments)
    caption = "In the data's own units." + " For a transformed column, the median." * has_medians
    deviations = rows_of(
        names if has_medians else fitted.columns,
        np.sqrt(covariances if covariances.ndim == 2 else np.einsum("kii->ki", covariances)),
    )
    usable = np.flatnonzero(~np.isnan(values).all(axis=0))
    drawn = (
        np.sort(default_rng(0).choice(usable, _MOST_POINTS, replace=False)) if len(usable) > _MOST_POINTS else usable
    )
    size = np.fmax(np.fmax.reduce(np.abs(values[:, drawn]), axis=1, keepdims=True), 1e-300)
    own, chances = values[:, drawn] / size, memberships.probabilities[drawn]
    centres, (centre, variances) = (
        moments_of(own, chances, False).means,
        moments_of(own, np.ones((len(drawn), 1)), False),
    )
    filled, scale = np.where(np.isnan(own.T), chances @ centres, own.T), np.sqrt(variances) + 1e-300
    points = filled * size.T if m <= 2 else (filled - centre) / scale
    exhibits: list[Exhibit] = [
        _projection(names, points, drawn, memberships.labels[drawn], chances, len(usable)),
        ReportTable("means", "Means", header, rows, caption, in_terminal=len(clusters) <= 40),
        ReportTable("deviations", "Standard deviations", header, deviations, in_terminal=False),
    ]
    if errors:
        spreads = rows_of(["(share)", *fitted.columns], np.column_stack([errors.shares, errors.means]))
        caption = "They take the number of clusters, and the form of the model, as given."
        exhibits.append(
            ReportTable("standard-errors", "Standard errors of the means", header, spreads, caption, "", False)
        )
    if m > 2 and len(clusters) > 1:
        standard = (centres - centre) / scale * (chances.sum(axis=0) > 0.5)[:, None]
        shown = np.sort(np.argsort(-(shares @ standard**2), kind="stable")[:_MOST_COLUMNS])
        caption = f"The {len(shown)} columns that differ most between the clusters." if len(shown) < m else ""
        heatmap = Heatmap(
            "profile", "How the clusters differ", standard.T[shown], "mean, standardised",
            [names[j] for j in shown], [str(group) for group in range(len(clusters))], "cluster",
            caption=caption, is_signed=True,
        )  # fmt: skip
        exhibits.append(heatmap)
    return exhibits


def _projection(
    names: Sequence[str], filled: Floats, drawn: Ints, labels: Ints, probabilities: Floats, rows: int
) -> Chart:
    caption = f"Rings mark rows whose cluster is less than {DOUBTFUL:.0%} sure."
    caption += f" A random {len(labels):,} of the {rows:,} rows are drawn." * (len(labels) < rows)
    if len(names) == 1:
        points, axes = (np.c_[filled, labels + default_rng(0).uniform(-0.3, 0.3, len(labels))], [names[0], "cluster"])
    elif len(names) == 2:
        points, axes = filled, list(names)
    else:
        points, axes = _principal_plane(filled)
    series = [
        Series(f"cluster {group}", points[own, 0], points[own, 1], "points", group, rows=drawn[own])
        for group, own in enumerate(labels == np.arange(probabilities.shape[1])[:, None])
    ]
    if (labels < 0).any():
        series.append(
            Series("outliers", points[labels < 0, 0], points[labels < 0, 1], "points", -1, rows=drawn[labels < 0])
        )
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
