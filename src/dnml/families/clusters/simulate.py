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
    """Measurements from planted Gaussian clusters.

    Each cluster has its own covariance, with standard deviations from 0.5 to 1.3 along random axes.

    Parameters
    ----------
    n_samples : int, default 500
        The number of rows.
    n_features : int, default 4
        The number of columns.
    n_clusters : int, default 3
        The number of clusters, which are equally likely.
    separation : float, default 6.0
        The distance between the two nearest centres.
    random_state : int, Generator or None, default 0
        The seed or generator. None gives new data on each call.

    Returns
    -------
    rows : ndarray of shape (n_samples, n_features)
        The measurements.
    labels : ndarray of shape (n_samples,)
        Each row's cluster.

    Examples
    --------
    >>> from dnml.datasets import make_clusters
    >>> rows, labels = make_clusters(200, 2, 3)
    >>> rows.shape, sorted(set(labels.tolist()))
    ((200, 2), [0, 1, 2])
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
