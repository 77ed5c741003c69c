"""Predictors of categories numbered from 0. A coin has k = 2."""

import math
from abc import abstractmethod
from typing import Any, Literal

import numpy as np

from dnml.arrays import Floats
from dnml.codes.checks import whole_number
from dnml.errors import InputError, unknown
from dnml.online.predictor import Predictor


class _Counting(Predictor):
    """A category's probability is in proportion to a weight that depends on its own count alone."""

    def __init__(self, k: int = 2) -> None:
        self._counts = np.zeros(whole_number("k", k, 1), np.int64)
        self._weights = np.full(len(self._counts), self._weight(0))
        self._total = float(self._weights.sum())

    def predict(self, *context: Any) -> Floats:
        """The probability of each category.

        Parameters
        ----------
        *context
            Ignored.

        Returns
        -------
        ndarray of shape (k,)
            The probabilities for the next value.
        """
        return self._weights / self._total

    def _step(self, value: Any, *context: Any) -> float:
        category = whole_number("A category", bool(value) if isinstance(value, np.bool_) else value, 0)
        if category >= len(self._counts):
            raise InputError(f"Categories run from 0 to {len(self._counts) - 1}; got {category}. Raise k.")
        weight = float(self._weights[category])
        length = math.log(self._total / weight)
        self._counts[category] += 1
        self._weights[category] = grown = self._weight(int(self._counts[category]))
        self._total += grown - weight
        return length

    @abstractmethod
    def _weight(self, count: int) -> float: ...


class SNMLCategorical(_Counting):
    """Sequential NML for categories.

    Parameters
    ----------
    k : int, default 2
        The number of categories, which are numbered from 0.
    form : {"joint", "last-point"}, default "joint"
        "joint" is that of Rissanen and Roos (2007); "last-point" equals Laplace's rule.

    Attributes
    ----------
    code_length : float
        The length of the values coded so far, in nats.
    coded : int
        How many values that covers.

    Examples
    --------
    >>> from dnml.online import SNMLCategorical
    >>> coin = SNMLCategorical()
    >>> round(coin.update(1), 3)
    0.693
    >>> coin.predict().round(3).tolist()
    [0.2, 0.8]
    """

    def __init__(self, k: int = 2, *, form: Literal["joint", "last-point"] = "joint") -> None:
        if form not in ("joint", "last-point"):
            raise unknown("form", form, ["joint", "last-point"])
        self._is_joint = form == "joint"
        super().__init__(k)

    def _weight(self, count: int) -> float:
        return (count + 1) * (math.exp(count * math.log1p(1 / count)) if self._is_joint and count else 1.0)


class JeffreysCategorical(_Counting):
    """Bayes with Jeffreys' prior: half an observation is added to each count.

    Parameters
    ----------
    k : int, default 2
        The number of categories, which are numbered from 0.

    Attributes
    ----------
    code_length : float
        The length of the values coded so far, in nats.
    coded : int
        How many values that covers.

    Examples
    --------
    >>> from dnml.online import JeffreysCategorical
    >>> coin = JeffreysCategorical()
    >>> coin.extend([1, 1, 0]).round(3).tolist()
    [0.693, 0.288, 1.792]
    >>> coin.predict().tolist()
    [0.375, 0.625]
    """

    def _weight(self, count: int) -> float:
        return count + 0.5
