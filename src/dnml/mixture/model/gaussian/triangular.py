"""Small dense algebra for kernels, where a LAPACK call would cost more than the work.

A matrix of one column holds a diagonal. Of any other, only the lower triangle of [:m, :m] counts.
"""

import math

from dnml.arrays import Floats
from dnml.numerics.kernel import kernel, subroutine
from dnml.numerics.simd import WIDTH, load, scratch, spread, store


@kernel
def room_for(m: int, width: int) -> Floats:
    """Where `factorise` leaves the factors of an (m, width) matrix."""
    return scratch(m * -(-width // WIDTH) * WIDTH).reshape(m, -1)


@subroutine
def factorise(matrix: Floats, floors: Floats, m: int, factors: Floats) -> float:
    """As L D L', with D on the diagonal of `factors` and the inverse of L below it. Returns ln det.

    Each column's variance given the earlier ones is raised to its floor, which leaves the regression
    coefficients alone. For a sample covariance that is the exact maximum likelihood under those bounds.
    """
    is_full = matrix.shape[1] > 1
    for i in range(m if is_full else 0):
        store(factors, i, (m - 1) // WIDTH * WIDTH, spread(factors, 0))
        for j in range(i + 1):
            factors[i, j] = factors[j, i] = matrix[i, j]
    log_determinant, product = 0.0, 1.0
    for j in range(m):
        pivot = factors[j, j] if is_full else matrix[j, 0]
        variance = max(pivot, floors[j])
        factors[j, j if is_full else 0] = variance
        product *= variance
        if not 1e-150 < product < 1e150:
            log_determinant, product = log_determinant + math.log(product), 1.0
        if is_full:
            # One row operation eliminates to the right of the diagonal, and inverts to the left of it.
            inverse = 1 / pivot if pivot > 1e-4 * floors[j] else 0.0
            for first in range(0, m, WIDTH):
                row = load(factors, j, first) * inverse
                for i in range(j + 1, m):
                    store(factors, i, first, load(factors, i, first) - factors[j, i] * row)
            for i in range(j + 1, m):
                factors[i, j] = -factors[j, i] * inverse
    return log_determinant + math.log(product)


@subroutine
def invert(factors: Floats, m: int, whitener: Floats) -> None:
    """The inverse of the Cholesky factor, from what `factorise` left."""
    for i in range(m):
        if whitener.shape[1] == 1:
            whitener[i, 0] = 1 / math.sqrt(factors[i, 0])
            continue
        scale = 1 / math.sqrt(factors[i, i])
        for j in range(m):
            whitener[i, j] = factors[i, j] * scale if j < i else 0.0
        whitener[i, i] = scale


@subroutine
def square(inverse_factor: Floats, m: int, precision: Floats) -> None:
    """The precision matrix that an inverted factor stands for."""
    if inverse_factor.shape[1] == 1:
        for j in range(m):
            precision[j, 0] = inverse_factor[j, 0] ** 2
        return
    for i in range(m):
        for j in range(i + 1):
            value = 0.0
            for p in range(i, m):
                value += inverse_factor[p, i] * inverse_factor[p, j]
            precision[i, j] = precision[j, i] = value
