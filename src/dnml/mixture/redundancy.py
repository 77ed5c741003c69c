"""Columns that other columns determine exactly."""

from collections.abc import Sequence

import numpy as np

from dnml.arrays import Floats
from dnml.errors import listing
from dnml.numerics.copies import combinations

_JUDGED_ROWS = 20_000
_MOST_COLUMNS = 500


def redundant_columns(names: Sequence[str], values: Floats) -> dict[str, str]:
    """Of (columns, rows) values, those that are sums or multiples of earlier ones, each with the reason."""
    rows = values[:, :: max(1, values.shape[1] // _JUDGED_ROWS)]
    rows = rows[:, ~np.isnan(rows).any(axis=0)]
    if len(rows) > _MOST_COLUMNS or rows.shape[1] < len(rows) + 5:
        return {}
    rows = rows / np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-300)
    varied = np.flatnonzero(rows.std(axis=1) > 0)
    correlations = np.atleast_2d(np.corrcoef(rows[varied])) if len(varied) else np.empty((0, 0))
    return {
        names[varied[j]]: f"determined by {listing((names[i] for i in varied[np.abs(weights) > 1e-4]), 4)}"
        for j, weights in combinations(correlations).items()
    }
