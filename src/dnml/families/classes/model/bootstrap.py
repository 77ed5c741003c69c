"""One replicate of the bootstrap likelihood-ratio test of K - 1 classes against K (McLachlan 1987)."""

import numpy as np
from numpy.random import Generator

from dnml.families.classes.model.learner import LatentClasses
from dnml.mixture.model.categorical.data import prepare
from dnml.mixture.model.categorical.em import fit_em
from dnml.mixture.model.learner import MixtureFit
from dnml.numerics.stop import Stop
from dnml.search.contract import Size

_FRESH_STARTS = 6


def null_ratio(family: LatentClasses, null: MixtureFit, more: Size, stop: Stop, rng: Generator) -> float:
    """Twice the gain in log-likelihood from one more class, on data drawn from `null` with the same blanks."""
    model, data = family.model(null), family.data
    rows = np.repeat(np.arange(len(data.weights)), data.weights.astype(np.int64))
    answers = model.draw(rng.choice(null.size.k, len(rows), p=model.shares), rng)
    answers[data.cells[rows].T == 0] = -1
    drawn = LatentClasses(prepare(answers, data.levels)[0])

    def starts(size: Size) -> list[MixtureFit]:
        return [drawn.start(size, number, rng) for number in range(_FRESH_STARTS if size.k > 1 else 0)]

    def best(fits: list[MixtureFit]) -> MixtureFit:
        # The statistic needs only a few hundredths of a nat.
        for passes, places in ((13, 2), (600, 1)):
            runs = [fit_em(drawn.data.cells, drawn.weights, data.bounds, fit.state, passes, 1e-3, stop) for fit in fits]
            runs.sort(key=lambda run: -run[1])
            fits = [MixtureFit(fits[0].size, state, (-value,)) for state, value, _ in runs[:places]]
        return fits[0]

    smaller = best([drawn.restart(null.size, null.state), *starts(null.size)[:2]])
    larger = best([*drawn.adapt(smaller, more, rng), *starts(more)])
    return max(0.0, 2 * (smaller.losses[0] - larger.losses[0]))
