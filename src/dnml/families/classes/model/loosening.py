"""Sweeps that judge each row against the classes as they would be without it.

With many items and small classes, a row's own answers hold it in whatever class it starts in, and EM
freezes. Leaving the row out (collapsed variational updates, Asuncion et al. 2009) lets it move.
"""

import numpy as np

from dnml.arrays import Codes, Floats, Ints
from dnml.mixture.model.categorical.em import count_answers, log_joint
from dnml.mixture.model.posterior import posterior
from dnml.numerics.kernel import kernel
from dnml.numerics.simd import WIDTH, load, padded, spread, store, total, zeros

_SWEEPS = 5
_PRIOR_COUNT = 0.3
_RUN = 16
"""Items whose counts can be multiplied without overflow."""


def loosen(cells: Codes, weights: Floats, bounds: Ints, state: Floats) -> Floats:
    memberships, _ = posterior(log_joint(cells, bounds, state))
    counts = padded(count_answers(cells, memberships * weights[:, None], state.shape[1]).T, float)
    answered = padded(np.add.reduceat(counts, bounds[:-1], axis=0) + _PRIOR_COUNT * np.diff(bounds)[:, None], float)
    # The classes that only pad have no prior count, so no row joins them.
    counts[:, : len(state)] += _PRIOR_COUNT
    _sweep(cells, weights, padded(memberships, float), counts, answered, zeros(1, len(state), float))
    return np.ascontiguousarray(np.maximum(counts[:, : len(state)] - _PRIOR_COUNT, 0).T)


@kernel
def _sweep(cells: Codes, weights: Floats, memberships: Floats, counts: Floats, answered: Floats, odds: Floats) -> None:
    items, width = cells.shape[1], odds.shape[1]
    for _ in range(_SWEEPS):
        for row in range(len(cells)):
            scale = 1.0
            for first in range(0, items, _RUN):
                sums = spread(odds, 0)
                for k in range(0, width, WIDTH):
                    own = min(weights[row], 1.0) * load(memberships, row, k)
                    above, below = load(odds, 0, k) * scale if first else load(counts, 0, k) - own, spread(odds, 1)
                    for item in range(first, min(first + _RUN, items)):
                        if cells[row, item] > 0:
                            above *= load(counts, cells[row, item], k) - own
                            below *= load(answered, item, k) - own
                    store(odds, 0, k, above / below)
                    sums += above / below
                scale = 1 / total(sums)
            for k in range(0, width, WIDTH):
                shares = load(odds, 0, k) * scale
                change = weights[row] * (shares - load(memberships, row, k))
                if total(change * change) < 1e-12:
                    continue
                store(memberships, row, k, shares)
                store(counts, 0, k, load(counts, 0, k) + change)
                for item in range(items):
                    if cells[row, item] > 0:
                        store(counts, cells[row, item], k, load(counts, cells[row, item], k) + change)
                        store(answered, item, k, load(answered, item, k) + change)
