"""Planted latent classes."""

import numpy as np
from numpy.random import Generator, default_rng

from dnml.arrays import Ints


def make_classes(
    n_samples: int = 500,
    n_items: int = 12,
    n_classes: int = 3,
    *,
    n_categories: int = 3,
    concentration: float = 0.5,
    random_state: int | Generator | None = 0,
) -> tuple[Ints, Ints]:
    """(rows, items) answers numbered from 0, and each row's class.

    A class's answer probabilities are Dirichlet; a smaller `concentration` makes classes more distinct.
    """
    rng = default_rng(random_state)
    thresholds = rng.dirichlet(np.full(n_categories, concentration), (n_items, n_classes)).cumsum(axis=2)
    labels = rng.integers(n_classes, size=n_samples)
    answers = [(rng.random((n_samples, 1)) > item[labels, :-1]).sum(axis=1) for item in thresholds]
    return np.array(answers).T, labels
