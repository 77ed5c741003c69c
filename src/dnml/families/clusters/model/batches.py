"""A shift of every column for each batch. Our extension."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.mixture.model.posterior import posterior
from dnml.records import stored

_STEPS = 12
_MOST_STARTS = 8


@stored("batch-shifts")
@dataclass(frozen=True, eq=False)
class Adjustment:
    column: str
    keys: Sequence[str]
    names: Sequence[str]
    shifts: Floats
    """(batches, measurements), after any transform. Over the rows fitted they average 0."""


def shifted(values: Floats, shifts: Floats, batches: Ints) -> Floats:
    """A row of no batch, numbered -1, stays where it is."""
    moved = values.copy()
    moved[: shifts.shape[1]] -= np.vstack([shifts, 0 * shifts[:1]])[batches].T
    return moved


def mean_of(values: Floats, weights: Floats) -> Floats:
    """0 for a column of blanks."""
    return np.nan_to_num(values) @ weights / np.maximum(~np.isnan(values) @ weights, 1e-300)


def best_shift(parts: Any, values: Floats, weights: Floats) -> Floats:
    """That which makes one batch's rows likeliest under fitted components, by EM.

    A batch may hold the groups in other shares, so it also starts as if the batch were all of one component.
    """
    means, batch = parts.means, np.zeros(values.shape[1], np.int64)
    own, found = values[: means.shape[1]], []
    for centre in (parts.shares @ means / parts.shares.sum(), *means[np.argsort(-parts.shares)[:_MOST_STARTS]]):
        shift = mean_of(own - centre[:, None], weights)
        for _ in range(_STEPS):
            chances, log_densities = posterior(parts.log_joint(shifted(values, shift[None], batch))[:, : len(means)])
            shift = mean_of(own - (chances @ means).T, weights)
        found.append((float(weights @ log_densities), shift))
    return max(found, key=lambda own: own[0])[1]
