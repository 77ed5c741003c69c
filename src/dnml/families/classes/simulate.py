"""Planted latent classes."""

import numpy as np
from numpy.random import Generator, default_rng

from dnml.arrays import Floats, Ints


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


def make_traits(
    n_samples: int = 500,
    n_items: int = 12,
    n_traits: int = 1,
    n_classes: int = 1,
    *,
    n_categories: int = 5,
    separation: float = 1.5,
    random_state: int | Generator | None = 0,
) -> tuple[Ints, Ints, Floats]:
    """Ordered answers from a graded response model, with or without classes.

    Parameters
    ----------
    n_samples : int, default 500
        The number of rows.
    n_items : int, default 12
        The number of items. They measure the traits by turns, with slopes from 1 to 2.2.
    n_traits : int, default 1
        The number of normal traits, which correlate by 0.3. With 0, the classes are plain.
    n_classes : int, default 1
        The number of classes, which are equally likely.
    n_categories : int, default 5
        The number of answers to each item.
    separation : float, default 1.5
        The standard deviation of a class's shift on an item, in logits.
    random_state : int, Generator or None, default 0
        The seed or generator. None gives new data on each call.

    Returns
    -------
    answers : ndarray of shape (n_samples, n_items)
        Answers numbered from 0.
    labels : ndarray of shape (n_samples,)
        Each row's class.
    traits : ndarray of shape (n_samples, n_traits)
        Each row's traits.

    Examples
    --------
    >>> from dnml.datasets import make_traits
    >>> answers, labels, traits = make_traits(200, 6, n_traits=2)
    >>> answers.shape, traits.shape
    ((200, 6), (200, 2))
    """
    rng = default_rng(random_state)
    traits = np.sqrt(0.3) * rng.normal(size=(n_samples, 1)) + np.sqrt(0.7) * rng.normal(size=(n_samples, n_traits))
    slopes = (np.arange(n_items) % max(1, n_traits) == np.arange(n_traits)[:, None]) * rng.uniform(1, 2.2, n_items)
    labels, shifts = rng.integers(n_classes, size=n_samples), rng.normal(0, separation, (n_classes, n_items))
    latent = traits @ slopes + (shifts - shifts.mean(axis=0))[labels] + rng.logistic(size=(n_samples, n_items))
    cuts = np.linspace(-3.5, 3.5, n_categories + 1)[1:-1] + rng.normal(0, 0.7, (n_items, 1))
    return (latent[:, :, None] > cuts).sum(axis=2), labels, traits
