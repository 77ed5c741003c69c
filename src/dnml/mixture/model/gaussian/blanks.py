"""Blank cells inside the model: their Gaussian distribution given the rest of the row."""

import math

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.mixture.model.gaussian.triangular import factorise, invert, square
from dnml.numerics.kernel import subroutine


@subroutine
def fill_blanks(
    residuals: Floats,
    row: int,
    precision: Floats,
    blank: Ints,
    work: Floats,
    factors: Floats,
    covariance: Floats,
    tiny: Floats,
) -> tuple[int, float]:
    """Replace the NaNs in residuals[:, row] by their conditional means.

    Lists them in `blank`, writes their conditional covariance, and returns their number and entropy.
    The density of the observed cells is that of the filled row over the peak of this distribution.
    """
    m = len(residuals)
    count = int(np.int64(0))  # A literal 0 would compile the kernels below twice.
    for j in range(m):
        if math.isnan(residuals[j, row]):
            residuals[j, row] = 0.0
            blank[count] = j
            count += 1
    diagonal_only = precision.shape[1] == 1
    for a in range(count):
        if diagonal_only:
            work[a, 0] = precision[blank[a], 0]
        else:
            for b in range(a + 1):
                work[a, b] = precision[blank[a], blank[b]]
    log_determinant = factorise(work, tiny, count, factors)
    invert(factors, count, work)
    square(work, count, covariance)
    if not diagonal_only:
        for a in range(count):
            pull = 0.0
            for j in range(m):
                pull -= precision[blank[a], j] * residuals[j, row]
            work[a, 0] = pull
        for a in range(count):
            for b in range(count):
                residuals[blank[a], row] += covariance[a, b] * work[b, 0]
    return count, (count * math.log(2 * math.pi * math.e) - log_determinant) / 2
