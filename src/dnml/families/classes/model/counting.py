"""All that the criteria need from the rows, as one vector that adds up over the parts of a table."""

import numpy as np

from dnml.arrays import Floats
from dnml.mixture.model.categorical.data import Patterns
from dnml.mixture.model.categorical.em import count_answers, log_joint
from dnml.mixture.model.posterior import chunks, posterior
from dnml.numerics.stop import Stop

_TOTALS = 3


def count_labels(data: Patterns, state: Floats, stop: Stop, only_soft: bool = False) -> Floats:
    k, width = state.shape
    totals, counts = np.zeros(_TOTALS), np.zeros((3, k, width))
    for rows in chunks(len(data.weights), k, stop):
        cells, weights = data.cells[rows], data.weights[rows]
        joint = log_joint(cells, data.bounds, state)
        memberships, log_densities = posterior(joint)
        expected = memberships * weights[:, None]
        totals[0] += weights @ log_densities
        counts[0] += count_answers(cells, expected, width)
        if not only_soft:
            chosen = np.arange(k) == joint.argmax(axis=1)[:, None]
            totals[1:] += weights @ joint[chosen], weights @ log_densities - np.vdot(expected, joint)
            counts[1] += count_answers(cells, chosen * weights[:, None], width)
            counts[2] += count_answers(cells, expected * (1 - memberships), width)
    return np.r_[totals, counts.ravel()]


def split_sums(sums: Floats, k: int) -> tuple[list[float], Floats]:
    """The log-likelihood, the complete one and the labels' entropy. Then the expected counts, those by most
    probable label, and the variances of the first."""
    return sums[:_TOTALS].tolist(), sums[_TOTALS:].reshape(3, k, -1)
