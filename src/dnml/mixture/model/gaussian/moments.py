"""A state as raw moments, which add up over the parts of a table."""

import numpy as np

from dnml.arrays import Floats
from dnml.mixture.model.gaussian.layout import LOG_SCALE, MEANS, SHARE, means_of


def to_moments(state: Floats, m: int) -> Floats:
    moments = state.copy()
    moments[:, MEANS + m :] += _products(state, m)
    moments[:, LOG_SCALE:] *= state[:, [SHARE]]
    return moments


def from_moments(moments: Floats, m: int) -> Floats:
    state = moments.copy()
    state[:, LOG_SCALE:] /= np.maximum(moments[:, [SHARE]], 1e-300)
    state[:, MEANS + m :] -= _products(state, m)
    return state


def _products(state: Floats, m: int) -> Floats:
    means = means_of(state, m)
    is_diagonal = state.shape[1] == MEANS + 2 * m
    return means**2 if is_diagonal else (means[:, :, None] * means[:, None]).reshape(len(state), -1)
