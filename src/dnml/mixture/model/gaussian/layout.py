"""How rows and clusters are laid out for the kernels."""

from typing import NamedTuple

import numpy as np

from dnml.arrays import Codes, Flags, Floats, Ints
from dnml.mixture.model.gaussian.forms import CORRELATED
from dnml.numerics.simd import BLOCK, zeros

# A cluster's row of state: these three, then its m means, then m x m covariances or m variances.
SHARE, SUPPORT, LOG_SCALE, MEANS = 0, 1, 2, 3
"""Its share of the weight, its share of the distinct rows, and ln of its multiple of a shared covariance."""


class RowBlocks(NamedTuple):
    """Standardised rows. The last block is filled up with rows of no weight."""

    x: Floats
    """(blocks, columns, BLOCK), NaN for a blank."""
    weights: Floats
    has_blank: Flags
    rows: int
    total_weight: float


def to_blocks(columns: Floats, weights: Floats) -> RowBlocks:
    m, rows = columns.shape
    count = -(-rows // BLOCK)
    x = zeros(count * m, BLOCK, float).reshape(count, m, BLOCK)
    for j, column in enumerate(columns):
        x[:, j] = _padded(column, 0.0)
    return RowBlocks(
        x, _padded(weights, 0.0), np.asarray(np.isnan(x).any(axis=1)), rows, round(float(weights.sum()), 6)
    )


def label_blocks(labels: Codes | Ints) -> Codes:
    return _padded(labels, -1).astype(np.int32, copy=False)


def spread_width(structure: int, m: int) -> int:
    """A covariance is stored as m rows of this many numbers."""
    return m if structure == CORRELATED else 1


def means_of(state: Floats, m: int) -> Floats:
    return state[:, MEANS : MEANS + m]


def spreads_of(state: Floats, m: int) -> Floats:
    return state[:, MEANS + m :].reshape(len(state), m, -1)


def _padded(values: np.ndarray, filler: float) -> np.ndarray:
    padded = np.full(-(-len(values) // BLOCK) * BLOCK, filler, values.dtype)
    padded[: len(values)] = values
    return padded.reshape(-1, BLOCK)
