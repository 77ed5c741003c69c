"""Sequences with a known number of hidden states."""

from collections.abc import Callable

import numpy as np

from dnml.arrays import Ints
from dnml.errors import InputError


def make_states(
    n: int = 1000, columns: int = 2, k: int = 3, *, sequences: int = 1, stay: float = 0.9, separation: float = 3.0,
    levels: int | None = None, random_state: int | None = 0,
) -> tuple[np.ndarray, Ints]:  # fmt: skip
    """Rows emitted by a Markov chain of states, one sequence after another.

    Parameters
    ----------
    n : int, default 1000
        The length of each sequence.
    columns : int, default 2
        Measurements, or items.
    k : int, default 3
        The number of states.
    sequences : int, default 1
        For a panel, the number of people.
    stay : float, default 0.9
        The probability of staying in a state. The rest is shared among the others at random.
    separation : float, default 3.0
        For measurements, the distance between the two closest means, in standard deviations.
    levels : int or None, default None
        If given, the columns are items with this many answers. A state gives its favourite answer to an item four
        times in five, and otherwise any.
    random_state : int or None, default 0
        The seed. None gives new data on each call.

    Returns
    -------
    X : ndarray of shape (sequences * n, columns)
        The rows.
    states : ndarray of shape (sequences * n,)
        The state of each.

    Examples
    --------
    >>> from dnml.datasets import make_states
    >>> X, states = make_states(4, 6, 2, sequences=100, levels=3)
    >>> X.shape, states.shape
    ((400, 6), (400,))
    """
    if min(n, columns, k, sequences) < 1 or not 0 <= stay <= 1:
        raise InputError("n, columns, k and sequences must be at least 1, and stay from 0 to 1.")
    rng, states = np.random.default_rng(random_state), np.empty((n, sequences), np.int64)
    leaving = rng.gamma(2, size=(k, k)) * (1 - np.eye(k)) + 1e-300
    tops = (stay * np.eye(k) + (1 - stay) * leaving / leaving.sum(axis=1, keepdims=True)).cumsum(axis=1)[:, :-1]
    states[0], draws = rng.integers(k, size=sequences), rng.random((n, sequences, 1))
    for t in range(1, n):
        states[t] = (draws[t] > tops[states[t - 1]]).sum(axis=1)
    path = states.T.ravel()
    if levels:
        favourites = _most_apart(rng.integers(levels, size=(50, k, columns)), lambda gaps: gaps != 0)[0]
        others = rng.integers(levels, size=(len(path), columns))
        return np.where(rng.random(others.shape) < 0.8, favourites[path], others), path
    means, nearest = _most_apart(rng.uniform(size=(50, k, columns)), np.square)
    return means[path] * separation / np.sqrt(nearest) + rng.standard_normal((len(path), columns)), path


def _most_apart(designs: np.ndarray, apart: Callable[[np.ndarray], np.ndarray]) -> tuple[np.ndarray, float]:
    """Of some (states, columns) designs, the one whose closest two states are furthest apart, and how far."""
    first, second = np.triu_indices(designs.shape[1], 1)
    nearest = apart(designs[:, first] - designs[:, second]).sum(axis=2).min(axis=1, initial=designs.shape[2])
    return designs[nearest.argmax()], float(nearest.max())
