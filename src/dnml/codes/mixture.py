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
    """The two parts of a DNML code, in nats."""

    data: float
    labels: float

    @property
    def total(self) -> float:
        return self.data + self.labels


def dnml_mixture(
    x: ArrayLike, labels: ArrayLike, k: int, component_length: Callable[[NDArray[Any]], float]
) -> DecomposedLength:
    """DNML (Wu, Sugawara and Yamanishi 2017) of the rows `x` with `labels` from 0 to k - 1.

    `component_length` gives the NML length of one group's rows. An empty group still counts in `k`.
    """
    rows, groups = np.asarray(x), whole_numbers("labels", labels)
    k = whole_number("k", k, 1)
    if groups.shape != rows.shape[:1] or np.any(groups >= k):
        raise InputError(f"labels needs one number from 0 to {k - 1} for each row of x.")
    sizes = np.bincount(groups, minlength=k)
    data = sum(component_length(rows[groups == group]) for group in np.flatnonzero(sizes))
    return DecomposedLength(float(data), multinomial_code_length(sizes))


def dnml_naive_bayes(x: ArrayLike, labels: ArrayLike, k: int, *, levels: Sequence[int]) -> DecomposedLength:
    """DNML of a latent class model. Column d of `x` holds numbers from 0 to levels[d] - 1."""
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
    """DNML of a Gaussian mixture as in Yamanishi et al. (2019). It depends on the units and origin."""
    length = partial(
        gaussian_code_length_published,
        squared_norm_range=squared_norm_range,
        eigenvalue_range=eigenvalue_range,
    )
    return dnml_mixture(x, labels, k, length)


def log_naive_bayes_complexities(n: int, levels: Sequence[int]) -> Floats:
    """ln C of one latent class on 0, 1, ..., n rows: the input to `log_latent_complexity`."""
    values = np.zeros(whole_number("n", n, 0) + 1)
    sizes = np.array([whole_number("levels", size, 1) for size in levels], dtype=np.int64)
    fill_product_complexities(np.bincount(sizes).astype(float), values)
    return values
