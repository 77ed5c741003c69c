"""One replicate of the bootstrap likelihood-ratio test of K - 1 Gaussian components against K."""

import numpy as np
from numpy.random import Generator

from dnml.families.clusters.model.learner import GaussianClusters
from dnml.mixture.model.gaussian.data import prepare
from dnml.mixture.model.learner import MixtureFit
from dnml.numerics.stop import Stop
from dnml.search.contract import Size


def null_ratio(learner: GaussianClusters, null: MixtureFit, more: Size, stop: Stop, rng: Generator) -> float:
    """Twice the gain in log-likelihood from the larger model, on rows drawn from `null` with the same blanks."""
    model, data = learner.model(null), learner.data
    rows = np.repeat(np.arange(len(data.weights)), data.weights.astype(np.int64))
    values = model.draw(labels := rng.choice(null.size.k, len(rows), p=model.shares), rng)
    values[np.isnan([data.column(j)[rows] for j in range(data.m)])] = np.nan
    points, distinct = prepare(values)
    drawn = GaussianClusters(points, [null.size.variant, more.variant], sample=points)

    def best(size: Size, starts: list[MixtureFit]) -> MixtureFit:
        starts += [drawn.start(size, number, rng) for number in range(drawn.starts(size) if size.k > 1 else 0)]
        brief = sorted((drawn.improve(start, 0, stop) for start in starts), key=lambda fit: fit.losses[0])
        return min((drawn.improve(fit, 1, stop) for fit in brief[:2]), key=lambda fit: fit.losses[0])

    planted = np.empty(points.blocks.rows, np.int32)
    planted[distinct] = labels
    smaller = best(null.size, [drawn.from_labels(null.size, planted)])
    in_form = drawn.from_labels(Size(null.size.k, more.variant), drawn.sample_labels(smaller)[0])
    return max(0.0, 2 * (smaller.losses[0] - best(more, drawn.adapt(in_form, more, rng)).losses[0]))
