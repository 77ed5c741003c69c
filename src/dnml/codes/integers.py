"""A code for whole numbers with no upper limit."""

import math

from dnml.codes.checks import whole_number


def log_star(k: int) -> float:
    """Rissanen's (1983) universal length for a whole number.

    Parameters
    ----------
    k : int
        The number, at least 1. Code k >= 0 as `log_star(k + 1)`.

    Returns
    -------
    float
        The code length, in nats.

    Examples
    --------
    >>> from dnml.codes import log_star
    >>> [round(log_star(k), 3) for k in (1, 2, 100)]
    [1.053, 1.746, 8.928]
    """
    # The iterated logarithms must be to base 2, or the Kraft sum passes 1.
    bits = math.log2(2.865064)
    term = math.log2(whole_number("k", k, 1))
    while term > 0:
        bits += term
        term = math.log2(term)
    return bits * math.log(2)
