"""Sweeps that judge each row against the classes as they would be without it.

With many items and small classes, a row's own answers hold it in whatever class it starts in, and EM
freezes. Leaving the row out (collapsed variational updates, Asuncion et al. 2009) lets it move.
"""

import numpy as np

from dnml.arrays import Codes, Floats, Ints
from dnml.mixture.model.categorical.em import count_answers, log_joint
from dnml.mixture.model.posterior import posterior
from dnml.numerics.kernel import kernel

_SWEEPS = 5
_PRIOR_COUNT = 0.3


def loosen(cells: Codes, weights: Floats, bounds: Ints, state: Floats) -> Floats:
    memberships, _ = posterior(log_joint(cells, bounds, state))
    counts = np.ascontiguousarray(count_answers(cells, memberships * weights[:, None], state.shape[1]).T)
    answered = np.add.reduceat(counts, bounds[:-1], axis=0) + _PRIOR_COUNT * np.diff(bounds)[:, None]
    counts += _PRIOR_COUNT
    _sweep(cells, weights, memberships, counts, answered, np.empty(len(state)), np.empty(len(state)), _SWEEPS)
    return np.ascontiguousarray(np.maximum(counts - _PRIOR_COUNT, 0).T)


@kernel
def _sweep(
    cells: Codes, weights: Floats, memberships: Floats, counts: Floats, answered: Floats,
    own: Floats, odds: Floats, sweeps: int,
) -> None:  # fmt: skip
    classes = len(odds)
    for _ in range(sweeps):
        for row in range(len(cells)):
            for k in range(classes):
                own[k] = min(weights[row], 1.0) * memberships[row, k]
                odds[k] = counts[0, k] - own[k]
            for item in range(cells.shape[1]):
                cell = np.uint32(cells[row, item])
                if cell > 0:
                    for k in range(classes):
                        odds[k] *= (counts[cell, k] - own[k]) / (answered[item, k] - own[k])
                # Rescale now and then, before the products underflow.
                if item % 16 == 15 or item == cells.shape[1] - 1:
                    total = 0.0
                    for k in range(classes):
                        total += odds[k]
                    for k in range(classes):
                        odds[k] /= total
            for k in range(classes):
                change = weights[row] * (odds[k] - memberships[row, k])
                if abs(change) > 1e-6:
                    memberships[row, k] = odds[k]
                    counts[0, k] += change
                    for item in range(cells.shape[1]):
                        if cells[row, item] > 0:
                            counts[cells[row, item], k] += change
                            answered[item, k] += change
