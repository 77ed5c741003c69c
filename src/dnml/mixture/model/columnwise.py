"""Each column's own code length given a grouping, as if the columns stood alone."""

import math

import numpy as np

from dnml.arrays import Codes, Floats, Ints
from dnml.codes.multinomial import code_length

log_gamma = np.vectorize(math.lgamma, otypes=[float])

_STRENGTH = 2.0
_TIGHTNESS = (1.0, 0.25, 0.05, 0.01)


def category_length(codes: Codes, labels: Ints, weights: Floats) -> float:
    """The multinomial NML length within each group. Code -1 is a blank."""
    seen, levels = codes >= 0, int(codes.max()) + 1
    counts = np.bincount(labels[seen] * levels + codes[seen], weights[seen], (int(labels.max()) + 1) * levels)
    return sum(map(code_length, counts.astype(float).reshape(-1, levels)))


def measurement_lengths(columns: Floats, labels: Ints, weights: Floats) -> Floats:
    """The Gaussian luckiness length of each row of `columns`, in its own units, with own or common variances."""
    observed = ~np.isnan(columns)
    size = np.maximum(np.nanmax(np.abs(columns), axis=1, keepdims=True), 1e-300)
    values, cells = np.nan_to_num(columns / size), observed @ weights
    values = (values - (values @ weights / cells)[:, None]) * observed
    scale = np.sqrt(np.maximum(values**2 @ weights / cells, 1e-300))
    values /= scale[:, None]
    groups = [labels == group for group in np.unique(labels)]
    n, sums, squares = (np.array([v[:, own] @ weights[own] for own in groups]) for v in (observed, values, values**2))
    lengths = []
    for tightness in _TIGHTNESS:
        prior, spread = _STRENGTH * tightness, squares - sums**2 / (n + tightness)
        centres = np.log1p(n / tightness).sum(axis=0) / 2
        for count, scatter in ((n, spread), (n.sum(axis=0)[None], spread.sum(axis=0)[None])):
            halves = (count + _STRENGTH) / 2
            each = halves * np.log(prior + scatter) - log_gamma(halves) - _STRENGTH / 2 * math.log(prior)
            lengths.append(centres + (each + math.lgamma(_STRENGTH / 2)).sum(axis=0))
    return np.min(lengths, axis=0) + cells * (math.log(math.pi) / 2 + np.log(scale * size[:, 0]))
