"""Where to cut a cluster in two: its rows are projected on several directions and the best cuts kept."""

import math
from typing import NamedTuple

import numpy as np

from dnml.arrays import Codes, Floats
from dnml.numerics.kernel import kernel

_BINS = 32
_AXES = 6
TWO_HUMPS, STRAY_GROUP = 0, 1
"""A cut is judged twice: as parting two like halves, and as shedding a group of any size and spread."""


class Cut(NamedTuple):
    cluster: int
    direction: Floats
    threshold: float


def best_cuts(rows: Floats, weights: Floats, labels: Codes, k: int, count: int) -> list[Cut]:
    """The best `count` cuts, taken from the two kinds by turns."""
    m = rows.shape[1]
    moments, farthest = np.zeros((k, m + 1, m + 1)), np.zeros((k, m + 1))
    _describe(rows, weights, labels, moments, farthest)
    axes = np.linalg.eigh(moments[:, :m, :m]).eigenvectors.transpose(0, 2, 1)
    # The longest axes join separate groups; the shortest ones part thin, parallel groups.
    axes = axes if m <= _AXES else axes[:, [0, 1, *range(2 - _AXES, 0)]]
    directions = np.concatenate([axes, farthest[:, None, :m], np.broadcast_to(np.eye(m), (k, m, m))], axis=1)
    directions = np.ascontiguousarray(directions)
    gains, thresholds = np.full((2, k, directions.shape[1]), -np.inf), np.zeros((2, k, directions.shape[1]))
    _judge(rows, weights, labels, directions, gains, thresholds)
    # Every cluster gets its turn before any gets a second.
    by_gain = np.argsort(-gains, axis=2, kind="stable")
    cuts = []
    for turn in range(min(directions.shape[1], -(-count // (2 * k)))):
        chosen = by_gain[:, :, turn]
        turn_gains = np.take_along_axis(gains, chosen[:, :, None], axis=2)[:, :, 0]
        for clusters in np.argsort(-turn_gains, axis=1, kind="stable").T[:count].tolist():
            for kind, cluster in enumerate(clusters):
                if turn_gains[kind, cluster] > -np.inf:
                    along = chosen[kind, cluster]
                    cuts.append(Cut(cluster, directions[cluster, along], thresholds[kind, cluster, along]))
    return cuts[:count]


@kernel
def _describe(rows: Floats, weights: Floats, labels: Codes, moments: Floats, farthest: Floats) -> None:
    """moments[k]: scatter, then the mean in the last row. farthest[k]: the way to the most remote row."""
    n, m = rows.shape
    for row in range(n):
        k = labels[row]
        moments[k, m, m] += weights[row]
        for j in range(m):
            moments[k, m, j] += weights[row] / moments[k, m, m] * (rows[row, j] - moments[k, m, j])
    for row in range(n):
        k = labels[row]
        distance = 0.0
        for i in range(m):
            offset = rows[row, i] - moments[k, m, i]
            distance += offset * offset
            for j in range(i + 1):
                moments[k, i, j] += weights[row] * offset * (rows[row, j] - moments[k, m, j])
        if distance > farthest[k, m]:
            farthest[k, m] = distance
            for j in range(m):
                farthest[k, j] = rows[row, j] - moments[k, m, j]


@kernel
def _judge(rows: Floats, weights: Floats, labels: Codes, directions: Floats, gains: Floats, thresholds: Floats) -> None:
    n, m = rows.shape
    clusters, ways = gains.shape[1], gains.shape[2]
    values, limits, bins = np.empty(n), np.empty((clusters, 2)), np.empty((clusters, _BINS, 3))
    for way in range(ways):
        for k in range(clusters):
            limits[k, 0], limits[k, 1] = math.inf, -math.inf
            for b in range(_BINS):
                bins[k, b, 0] = bins[k, b, 1] = bins[k, b, 2] = 0.0
        for row in range(n):
            k = labels[row]
            value = 0.0
            for j in range(m):
                value += rows[row, j] * directions[k, way, j]
            values[row] = value
            limits[k, 0], limits[k, 1] = min(limits[k, 0], value), max(limits[k, 1], value)
        for row in range(n):
            k = labels[row]
            if limits[k, 1] - limits[k, 0] > 1e-12:
                place = (values[row] - limits[k, 0]) / (limits[k, 1] - limits[k, 0]) * (_BINS - 1e-6)
                b = int(place)
                bins[k, b, 0] += weights[row]
                bins[k, b, 1] += weights[row] * place
                bins[k, b, 2] += weights[row] * place * place
        for k in range(clusters):
            size = first = second = 0.0
            for b in range(_BINS):
                size, first, second = size + bins[k, b, 0], first + bins[k, b, 1], second + bins[k, b, 2]
            scatter = second - first * first / size
            left = left_first = left_second = 0.0
            for b in range(_BINS - 1):
                if bins[k, b, 0] == 0:
                    continue
                left, left_first = left + bins[k, b, 0], left_first + bins[k, b, 1]
                left_second += bins[k, b, 2]
                right = size - left
                left_scatter = max(0.0, left_second - left_first**2 / left)
                right_scatter = max(0.0, second - left_second - (first - left_first) ** 2 / right)
                # Two rows' worth of the whole variance keeps a pair of close rows from looking like a group.
                prior = 2 * scatter / size
                # Halving a single Gaussian leaves 1 - 2/pi of its scatter; only more than that is a gain.
                two_humps = size * math.log((1 - 2 / math.pi) * scatter / (left_scatter + right_scatter + prior))
                stray_group = (
                    size * math.log(scatter / size)
                    - left * math.log((left_scatter + prior) / (left + 2) * (size / left) ** 2)
                    - right * math.log((right_scatter + prior) / (right + 2) * (size / right) ** 2)
                )
                for kind, gain in ((TWO_HUMPS, two_humps), (STRAY_GROUP, stray_group)):
                    if gain > gains[kind, k, way]:
                        gains[kind, k, way] = gain
                        thresholds[kind, k, way] = limits[k, 0] + (b + 1) / _BINS * (limits[k, 1] - limits[k, 0])
