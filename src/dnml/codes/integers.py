"""A code for whole numbers with no upper limit."""

import math

from dnml.codes.checks import whole_number


def log_star(k: int) -> float:
    """Rissanen's (1983) universal length for k >= 1, in nats. Code k >= 0 as `log_star(k + 1)`."""
    # The iterated logarithms must be to base 2, or the Kraft sum passes 1.
    bits = math.log2(2.865064)
    term = math.log2(whole_number("k", k, 1))
    while term > 0:
        bits += term
        term = math.log2(term)
    return bits * math.log(2)
