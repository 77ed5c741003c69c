"""Measurements, standardised and collapsed, with how finely each column was recorded."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import default_rng

from dnml.arrays import Floats, Ints
from dnml.mixture.model.gaussian.layout import RowBlocks, to_blocks
from dnml.mixture.model.rows import distinct_rows, thin

SAMPLE_ROWS = 4_000
SKETCH_COLUMNS = 24
# Rounding error in the covariances of standardised columns is not far below this.
_LEAST_VARIANCE = 1e-14


@dataclass(frozen=True, eq=False)
class Scaling:
    center: Floats
    scale: Floats
    floors: Floats
    """The least variance of a cluster in each standardised column."""

    def apply(self, columns: Floats) -> Floats:
        standard = columns - self.center[:, None]
        standard /= self.scale[:, None]
        return standard


@dataclass(frozen=True, eq=False)
class Points:
    blocks: RowBlocks
    scaling: Scaling
    typical_weight: float
    """How often a row is repeated as a rule. Only a tie far beyond this counts as a cluster."""

    @property
    def m(self) -> int:
        return len(self.scaling.center)

    @property
    def weights(self) -> Floats:
        return self.blocks.weights.ravel()[: self.blocks.rows]

    @cached_property
    def has_blanks(self) -> bool:
        return bool(self.blocks.has_blank.any())

    @cached_property
    def log_jacobian(self) -> float:
        """What a code length gains on going back from standardised columns to the data's units."""
        return float(self.weights @ self.log_jacobians())

    def log_jacobians(self) -> Floats:
        """The same for each row."""
        return (np.log(self.scaling.scale) @ ~np.isnan(self.blocks.x)).ravel()[: self.blocks.rows]

    def column(self, j: int) -> Floats:
        return self.blocks.x[:, j].ravel()[: self.blocks.rows]

    def subset(self, rows: Ints, weights: Floats) -> "Points":
        return _points(np.array([self.column(j)[rows] for j in range(self.m)]), weights, self.scaling)


def prepare(columns: Floats, weights: Floats | None = None) -> tuple[Points, Ints]:
    """Take (columns, rows) values, NaN for a blank. Also returns the distinct row of each input row."""
    center, scale = np.array([_center_and_scale(column, weights) for column in columns]).T
    steps = np.array([recording_step(column) for column in columns])
    scaling = Scaling(center, scale, np.maximum((steps / scale) ** 2 / 12, _LEAST_VARIANCE))
    standard = scaling.apply(columns)
    distinct = distinct_rows(standard, weights)
    standard = standard[:, distinct.first]
    # Starts are drawn by row number, so the rows' order must not depend on that of the columns.
    order = np.argsort(np.nansum(np.abs(standard + 0.3) ** 1.5, axis=0).astype(np.float32), kind="stable")
    return _points(standard[:, order], distinct.weights[order], scaling), np.argsort(order)[distinct.inverse]


def recording_step(column: Floats) -> float:
    """The usual gap between neighbouring values.

    For rounded data this is the rounding step, in any units. For unrounded data it is the
    spacing below which the sample can show nothing.
    """
    values = np.sort(column[~np.isnan(column)])
    gaps = np.diff(values)
    real = gaps[gaps > 1e-13 * np.abs(values[1:])]
    return float(np.quantile(real, 0.25, method="lower")) if len(real) else 0.0


def sample_of(points: Points) -> Points:
    """All the rows or, of very many, a weighted sample that keeps the remote ones."""
    if points.blocks.rows <= 2 * SAMPLE_ROWS:
        return points
    x = points.blocks.x
    picks = default_rng(0).choice(points.blocks.rows, 32, replace=False)
    anchors = np.nan_to_num(x[picks // x.shape[2], :, picks % x.shape[2]])
    nearest = np.concatenate([_nearest(part, anchors) for part in np.array_split(x, -(-len(x) // 256))])
    nearest = nearest[: points.blocks.rows]
    # A small group far from every anchor would otherwise get a row or two at most.
    importance = 3 + np.minimum(nearest / max(nearest.mean(), 1e-300), 30) ** 2
    return points.subset(*thin(points.weights, importance, SAMPLE_ROWS))


def sketch_of(points: Points) -> Floats:
    """(rows, few columns) without blanks: enough to propose starts and splits from."""
    rows = np.array([np.nan_to_num(points.column(j)) for j in range(points.m)]).T
    if points.m > SKETCH_COLUMNS:
        left, lengths, _ = np.linalg.svd(rows, full_matrices=False)
        rows = (left * lengths)[:, :SKETCH_COLUMNS]
        rows *= np.sign(rows[np.abs(rows).argmax(axis=0), np.arange(rows.shape[1])])
    return np.ascontiguousarray(rows)


def _points(standard: Floats, weights: Floats, scaling: Scaling) -> Points:
    return Points(to_blocks(standard, weights), scaling, float(np.median(weights)))


def _nearest(blocks: Floats, anchors: Floats) -> Floats:
    filled = np.nan_to_num(blocks)
    distances = (anchors**2).sum(axis=1)[:, None] - 2 * anchors @ filled
    return np.maximum(distances.min(axis=1) + (filled**2).sum(axis=1), 0).ravel()


def _center_and_scale(column: Floats, weights: Floats | None) -> tuple[float, float]:
    observed = ~np.isnan(column)
    # Over distinct values, so that counts and repeated rows round alike, in any order.
    if weights is None or (weights == 1).all():
        values, totals = np.unique(column[observed], return_counts=True)
        weights = totals.astype(float)
    else:
        values, inverse = np.unique(column[observed], return_inverse=True)
        weights = np.bincount(inverse, weights[observed]).astype(float)
    # Dividing first keeps the squares of very large or very small values finite.
    size = float(np.abs(values).max())
    values = values / size
    center = float(np.average(values, weights=weights))
    return center * size, float(np.average((values - center) ** 2, weights=weights)) ** 0.5 * size
