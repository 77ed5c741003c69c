"""Fresh groupings to start from."""

import math

import numpy as np
from numpy.random import Generator

from dnml.arrays import Codes, Floats
from dnml.numerics.kernel import kernel


def sphered(rows: Floats) -> Floats:
    """Equal spread in every direction, where long thin clusters no longer mislead k-means."""
    left, lengths, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    return np.ascontiguousarray(left[:, lengths >= 1e-6 * lengths[0]])


def seed_labels(columns: Floats, weights: Floats, k: int, tries: int, steps: int, rng: Generator) -> Codes:
    """k-means++ (Arthur and Vassilvitskii 2007), the best of `tries` for each centre, then Lloyd `steps`."""
    m, n = columns.shape
    labels = np.zeros(n, np.int32)
    if k > 1:
        _seed(columns, weights, rng.random((k, tries)), steps, labels, np.empty((k, m + 1)), np.empty((3, n)))
    return labels


@kernel
def _seed(
    columns: Floats, weights: Floats, draws: Floats, steps: int, labels: Codes, centres: Floats, lines: Floats
) -> None:
    m, n = columns.shape
    clusters, tries = draws.shape
    nearest, distances, chosen = lines[0], lines[1], lines[2]
    potential = 0.0
    for row in range(n):
        nearest[row] = 1.0
        potential += weights[row]
    for k in range(clusters):
        least = math.inf
        for attempt in range(tries if k else 1):
            pick, passed = 0, weights[0] * nearest[0]
            while pick < n - 1 and passed <= draws[k, attempt] * potential:
                pick += 1
                passed += weights[pick] * nearest[pick]
            for j in range(m):
                centres[k, j] = columns[j, pick]
            _measure(columns, centres[k], distances)
            left = 0.0
            for row in range(n):
                left += weights[row] * (distances[row] if k == 0 or distances[row] < nearest[row] else nearest[row])
            if left < least:
                least = left
                for row in range(n):
                    chosen[row] = distances[row]
        _claim(k, chosen, nearest, labels)
        potential = least
    for _ in range(steps):
        for k in range(clusters):
            for j in range(m + 1):
                centres[k, j] = 0.0
        for row in range(n):
            centres[labels[row], m] += weights[row]
            for j in range(m):
                centres[labels[row], j] += weights[row] * columns[j, row]
        for k in range(clusters):
            for j in range(m):
                centres[k, j] /= max(centres[k, m], 1e-300)
            _measure(columns, centres[k], distances)
            _claim(k, distances, nearest, labels)


@kernel
def _measure(columns: Floats, centre: Floats, distances: Floats) -> None:
    for row in range(len(distances)):
        distances[row] = 0.0
    for j in range(len(columns)):
        value = centre[j]
        for row in range(len(distances)):
            distances[row] += (columns[j, row] - value) ** 2


@kernel
def _claim(k: int, distances: Floats, nearest: Floats, labels: Codes) -> None:
    for row in range(len(distances)):
        closer = k == 0 or distances[row] < nearest[row]
        labels[row] = k if closer else labels[row]
        nearest[row] = distances[row] if closer else nearest[row]
