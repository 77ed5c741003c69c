"""Argument checks that the public code lengths share."""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from dnml.arrays import Floats, Ints
from dnml.errors import InputError


def whole_number(name: str, value: object, least: int) -> int:
    number = float(value) if isinstance(value, Real) else math.nan
    if not (number.is_integer() and number >= least):
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value) if isinstance(value, int | np.integer) else int(number)


def whole_numbers(name: str, values: ArrayLike) -> Ints:
    numbers = np.asarray(values, dtype=float)
    if not np.all(np.isfinite(numbers) & (numbers >= 0) & (numbers == np.floor(numbers))):
        raise InputError(f"{name} must be whole numbers of at least 0.")
    return numbers.astype(np.int64)


def positive_range(name: str, bounds: tuple[float, float]) -> tuple[float, float]:
    low, high = bounds
    if not 0 < low < high < math.inf:
        raise InputError(f"{name} must be (low, high) with 0 < low < high, not {bounds!r}.")
    return low, high


def finite_rows(x: ArrayLike) -> Floats:
    """Points as rows; a flat sequence is one column."""
    rows = np.asarray(x, dtype=float)
    if rows.ndim not in (1, 2) or not np.isfinite(rows).all():
        raise InputError("x must hold finite numbers, one point a row.")
    return rows[:, None] if rows.ndim == 1 else rows
