"""Series with known changes."""

from collections.abc import Sequence

import numpy as np

from dnml.arrays import Floats
from dnml.errors import InputError, unknown

_KINDS = ("level", "trend", "spread", "rate")


def make_changes(
    n: int = 400,
    positions: Sequence[int] = (130, 290),
    kind: str = "level",
    size: float = 2.0,
    autocorrelation: float = 0.0,
    *,
    random_state: int | None = 0,
) -> Floats:
    """A series whose segments alternate between two laws.

    Parameters
    ----------
    n : int, default 400
        The length of the series.
    positions : sequence of int, default (130, 290)
        The index, from 0, of each new segment's first value.
    kind : {"level", "trend", "spread", "rate"}, default "level"
        In every second segment the level is higher by `size`; or it climbs by 3 `size`; or the standard deviation is
        1 + `size`, not 1; or the mean of Poisson counts is 2 (1 + `size`), not 2.
    size : float, default 2.0
        Of the changes, in standard deviations of the noise.
    autocorrelation : float, default 0.0
        Of the noise at lag 1. Counts have none.
    random_state : int or None, default 0
        The seed. None gives new data on each call.

    Returns
    -------
    ndarray of shape (n,)
        The series.

    Examples
    --------
    >>> from dnml.datasets import make_changes
    >>> make_changes(200, [50], "spread").shape
    (200,)
    """
    from scipy.signal import lfilter

    if kind not in _KINDS:
        raise unknown("kind of change", kind, _KINDS)
    if (sizes := np.diff([0, *positions, n])).min() < 1 or abs(autocorrelation) >= 1:
        raise InputError("The positions must rise between 0 and n, and the autocorrelation lie between -1 and 1.")
    rng, is_second = np.random.default_rng(random_state), np.repeat(np.arange(len(sizes)) % 2, sizes)
    if kind == "rate":
        return rng.poisson(2 * (1 + size * is_second)).astype(float)
    noise = lfilter([np.sqrt(1 - autocorrelation**2)], [1, -autocorrelation], rng.normal(size=n + 1000))[1000:]
    if kind == "spread":
        return noise * (1 + size * is_second)
    return noise + size * (is_second if kind == "level" else np.cumsum(3 * is_second / np.repeat(sizes, sizes)))
