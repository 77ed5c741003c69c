"""Decomposed NML (DNML) for finite mixtures: the labels first, then the data given the labels."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dnml.arrays import Floats
from dnml.codes.checks import whole_number, whole_numbers
from dnml.codes.gaussian import gaussian_code_length_published
from dnml.codes.multinomial import fill_product_complexities, multinomial_code_length
from dnml.errors import InputError


class DecomposedLength(NamedTuple):
    """The two parts of a DNML code, in nats.

    Parameters
    ----------
    data : float
        The length of the data given the labels.
    labels : float
        The length of the labels.

    Attributes
    ----------
    data, labels : float
        As given.
    total : float
        Their sum.

    Examples
    --------
    >>> from dnml.codes import DecomposedLength
    >>> DecomposedLength(data=10.5, labels=2.0).total
    12.5
    """

    data: float
    labels: float

    @property
    def total(self) -> float:
        return self.data + self.labels


def dnml_mixture(
    x: ArrayLike, labels: ArrayLike, k: int, component_length: Callable[[NDArray[Any]], float]
) -> DecomposedLength:
    """DNML (Wu, Sugawara and Yamanishi 2017) of a finite mixture of any component family.

    Parameters
    ----------
    x : array_like of shape (n, ...)
        The rows.
    labels : array_like of shape (n,)
        Each row's group, from 0 to k - 1.
    k : int
        The number of groups. An empty group still counts.
    component_length : callable
        Gives the NML length of one group's rows, in nats. It is not called for an empty group.

    Returns
    -------
    DecomposedLength
        The lengths of the data given the labels, and of the labels, in nats.

    Examples
    --------
    >>> from dnml.codes import dnml_mixture, gaussian_1d_code_length
    >>> length = dnml_mixture([1, 2, 3, 11, 12, 14], [0, 0, 0, 1, 1, 1], 2, gaussian_1d_code_length)
    >>> round(length.data, 3), round(length.labels, 3)
    (20.815, 5.487)
    """
    rows, groups = np.asarray(x), whole_numbers("labels", labels)
    k = whole_number("k", k, 1)
    if groups.shape != rows.shape[:1] or np.any(groups >= k):
        raise InputError(f"labels needs one number from 0 to {k - 1} for each row of x.")
    sizes = np.bincount(groups, minlength=k)
    data = sum(component_length(rows[groups == group]) for group in np.flatnonzero(sizes))
    return DecomposedLength(float(data), multinomial_code_length(sizes))


def dnml_naive_bayes(x: ArrayLike, labels: ArrayLike, k: int, *, levels: Sequence[int]) -> DecomposedLength:
    """DNML of a latent class model.

    Parameters
    ----------
    x : array_like of shape (n, items)
        The answers. Column d holds numbers from 0 to levels[d] - 1.
    labels : array_like of shape (n,)
        Each row's group, from 0 to k - 1.
    k : int
        The number of groups. An empty group still counts.
    levels : sequence of int
        The number of categories of each item.

    Returns
    -------
    DecomposedLength
        The lengths of the data given the labels, and of the labels, in nats.

    Examples
    --------
    >>> from dnml.codes import dnml_naive_bayes
    >>> x = [[0, 0], [0, 1], [1, 2], [1, 2]]
    >>> round(dnml_naive_bayes(x, [0, 0, 1, 1], 2, levels=[2, 3]).total, 3)
    10.169
    """
    answers = whole_numbers("x", x)
    if answers.ndim != 2 or answers.shape[1] != len(levels) or np.any(answers >= np.asarray(levels)):
        raise InputError("x needs one column per entry of levels, with values below that entry.")

    def class_length(rows: NDArray[Any]) -> float:
        items = zip(rows.T, levels, strict=True)
        return sum(multinomial_code_length(np.bincount(item, minlength=size)) for item, size in items)

    return dnml_mixture(answers, labels, k, class_length)


def dnml_gaussian_published(
    x: ArrayLike,
    labels: ArrayLike,
    k: int,
    *,
    squared_norm_range: tuple[float, float],
    eigenvalue_range: tuple[float, float],
) -> DecomposedLength:
    """DNML of a Gaussian mixture as in Yamanishi et al. (2019).

    It depends on the units and origin. Each cluster is coded by `gaussian_code_length_published`.

    Parameters
    ----------
    x : array_like of shape (n, m) or (n,)
        Finite points, one a row. A flat sequence is one column.
    labels : array_like of shape (n,)
        Each row's group, from 0 to k - 1.
    k : int
        The number of groups. An empty group still counts.
    squared_norm_range : (float, float)
        The positive limits of the squared norm of a cluster's mean.
    eigenvalue_range : (float, float)
        The positive limits of all the covariance's eigenvalues.

    Returns
    -------
    DecomposedLength
        The lengths of the data given the labels, and of the labels, in nats.

    Examples
    --------
    >>> from dnml.codes import dnml_gaussian_published
    >>> x, labels = [1, 2, 3, 11, 12, 14], [0, 0, 0, 1, 1, 1]
    >>> length = dnml_gaussian_published(x, labels, 2, squared_norm_range=(1, 400), eigenvalue_range=(0.1, 10))
    >>> round(length.total, 3)
    20.949
    """
    length = partial(
        gaussian_code_length_published, squared_norm_range=squared_norm_range, eigenvalue_range=eigenvalue_range
    )
    return dnml_mixture(x, labels, k, length)


def log_naive_bayes_complexities(n: int, levels: Sequence[int]) -> Floats:
    """ln C of one latent class on 0, 1, ..., n rows: the input to `log_latent_complexity`.

    Parameters
    ----------
    n : int
        The largest number of rows, at least 0.
    levels : sequence of int
        The number of categories of each item.

    Returns
    -------
    ndarray of shape (n + 1,)
        Entry r is ln C on r rows, in nats.

    Examples
    --------
    >>> from dnml.codes import log_naive_bayes_complexities
    >>> log_naive_bayes_complexities(3, [2, 3]).round(3).tolist()
    [0.0, 1.792, 2.42, 2.834]
    """
    values = np.zeros(whole_number("n", n, 0) + 1)
    sizes = np.array([whole_number("levels", size, 1) for size in levels], dtype=np.int64)
    fill_product_complexities(np.bincount(sizes).astype(float), values)
    return values
