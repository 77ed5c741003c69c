"""Standard errors of latent class estimates, from the empirical information (the scores' outer products)."""

from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.mixture.model.categorical.data import Patterns
from dnml.mixture.model.categorical.em import log_joint
from dnml.mixture.model.categorical.model import ClassModel
from dnml.mixture.model.posterior import chunks, posterior
from dnml.numerics.stop import never_stop

MOST_CELLS = 1_200
"""Classes x answers. The information matrix is this wide."""

_BOUNDARY = 1e-4


class Errors(NamedTuple):
    shares: Floats
    probabilities: Floats
    """(classes, answers of all items). NaN for an estimate of 0 or 1, where a standard error means nothing."""


def standard_errors(data: Patterns, model: ClassModel) -> Errors | None:
    """None if the model is too large, or its estimates are not unique."""
    k, width = model.counts.shape
    if k * width > MOST_CELLS:
        return None
    estimates = np.column_stack([model.shares, *model.probabilities])
    item_of = np.repeat(np.arange(len(data.levels)), data.levels)
    # Each estimate belongs to one distribution: the shares, or one class's answers to one item.
    block = np.column_stack([np.full(k, -1), item_of + len(data.levels) * np.arange(k)[:, None]]).ravel()
    p = estimates.ravel()
    # The last estimate of each distribution that is off the boundary is the reference for its log-odds.
    inside = np.flatnonzero(p > _BOUNDARY)
    free = np.setdiff1d(inside, inside[::-1][np.unique(block[inside][::-1], return_index=True)[1]])
    information = np.zeros((len(free), len(free)))
    for rows in chunks(len(data.weights), k * width, never_stop()):
        cells = data.cells[rows]
        memberships, _ = posterior(log_joint(cells, data.bounds, model.counts.copy()))
        given = np.zeros((len(cells), width))
        np.put_along_axis(given, cells, 1, axis=1)
        scores = np.empty((len(cells), k, width))
        scores[:, :, 0] = memberships - model.shares
        residuals = given[:, None, 1:] - (cells > 0)[:, None, item_of] * estimates[:, 1:]
        scores[:, :, 1:] = memberships[:, :, None] * residuals
        weighted = scores.reshape(len(cells), -1)[:, free] * np.sqrt(data.weights[rows])[:, None]
        information += weighted.T @ weighted
    scale = 1 / np.sqrt(np.maximum(np.diag(information), 1e-300))
    values, vectors = np.linalg.eigh(information * np.outer(scale, scale))
    if len(values) and values[0] < 1e-10:
        return None
    slopes = (block[:, None] == block[free]) * p[:, None] * ((np.arange(len(p))[:, None] == free) - p[free])
    errors = np.sqrt(((slopes * scale) @ vectors) ** 2 @ (1 / values)).reshape(k, width)
    on_boundary = np.minimum(estimates, 1 - estimates) <= _BOUNDARY
    errors[on_boundary] = np.nan
    return Errors(errors[:, 0], errors[:, 1:])
