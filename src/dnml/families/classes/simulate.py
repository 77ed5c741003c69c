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
    """Categorical answers from planted latent classes.

    Parameters
    ----------
    n_samples : int, default 500
        The number of rows.
    n_items : int, default 12
        The number of items.
    n_classes : int, default 3
        The number of classes, which are equally likely.
    n_categories : int, default 3
        The number of answers to each item.
    concentration : float, default 0.5
        The Dirichlet parameter of a class's answer probabilities. A smaller one makes classes more distinct.
    random_state : int, Generator or None, default 0
        The seed or generator. None gives new data on each call.

    Returns
    -------
    answers : ndarray of shape (n_samples, n_items)
        Answers numbered from 0.
    labels : ndarray of shape (n_samples,)
        Each row's class.

    Examples
    --------
    >>> from dnml.datasets import make_classes
    >>> answers, labels = make_classes(200, 5, 2)
    >>> answers.shape, sorted(set(labels.tolist()))
    ((200, 5), [0, 1])
    """
    rng = default_rng(random_state)
    thresholds = rng.dirichlet(np.full(n_categories, concentration), (n_items, n_classes)).cumsum(axis=2)
    labels = rng.integers(n_classes, size=n_samples)
    answers = [(rng.random((n_samples, 1)) > item[labels, :-1]).sum(axis=1) for item in thresholds]
    return np.array(answers).T, labels
