"""Planted clusters."""

import numpy as np
from numpy.random import Generator, default_rng

from dnml.arrays import Floats, Ints


def make_clusters(
    n_samples: int = 500,
    n_features: int = 4,
    n_clusters: int = 3,
    *,
    separation: float = 6.0,
    random_state: int | Generator | None = 0,
) -> tuple[Floats, Ints]:
    """(rows, columns) measurements, and each row's cluster.

    Each cluster has its own covariance, with standard deviations from 0.5 to 1.3 along random axes.
    The two nearest centres are `separation` apart.
    """
    rng = default_rng(random_state)
    centres = rng.standard_normal((n_clusters, n_features))
    gaps = np.linalg.norm(centres[:, None] - centres, axis=2)[np.triu_indices(n_clusters, 1)]
    centres *= separation / gaps.min(initial=np.inf)
    labels = rng.integers(n_clusters, size=n_samples)
    rows = rng.standard_normal((n_samples, n_features))
    for cluster, centre in enumerate(centres):
        axes, _ = np.linalg.qr(rng.standard_normal((n_features, n_features)))
        own = labels == cluster
        rows[own] = rows[own] * rng.uniform(0.5, 1.3, n_features) @ axes + centre
    return rows, labels
