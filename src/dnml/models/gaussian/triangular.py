"""Small dense algebra for kernels, where a LAPACK call would cost more than the work."""

import math

from dnml.arrays import Floats
from dnml.kernel import kernel


@kernel
def factorise(matrix: Floats, floors: Floats, m: int) -> float:
    """Overwrite the lower triangle of matrix[:m, :m] with its Cholesky factor; return ln det.

    Each column's variance given the earlier ones is raised to its floor, which leaves the regression
    coefficients alone. For a sample covariance that is the exact maximum likelihood under those bounds.
    A matrix of one column holds a diagonal.
    """
    log_determinant, product = 0.0, 1.0
    diagonal_only = matrix.shape[1] == 1
    for j in range(m):
        if diagonal_only:
            variance = max(matrix[j, 0], floors[j])
            matrix[j, 0] = math.sqrt(variance)
        else:
            # As L D L' first: the lower triangle takes L, the diagonal D, and the upper triangle L D.
            for i in range(j + 1):
                value = matrix[j, i]
                for p in range(i):
                    value -= matrix[p, j] * matrix[i, p]
                matrix[i, j] = value
                if i < j:
                    matrix[j, i] = value / matrix[i, i] if matrix[i, i] > 1e-4 * floors[i] else 0.0
            variance = max(matrix[j, j], floors[j])
        product *= variance
        if not 1e-150 < product < 1e150:
            log_determinant, product = log_determinant + math.log(product), 1.0
    if not diagonal_only:
        for j in range(m):
            root = matrix[j, j] = math.sqrt(max(matrix[j, j], floors[j]))
            for i in range(j + 1, m):
                matrix[i, j] *= root
                matrix[j, i] = 0.0
    return log_determinant + math.log(product)


@kernel
def invert(factor: Floats, m: int) -> None:
    """Overwrite a factor from `factorise` with its inverse."""
    if factor.shape[1] == 1:
        for j in range(m):
            factor[j, 0] = 1 / factor[j, 0]
        return
    for i in range(m):
        scale = 1 / factor[i, i]
        for j in range(i):
            value = 0.0
            for p in range(j, i):
                value -= factor[i, p] * factor[p, j]
            factor[i, j] = value * scale
        factor[i, i] = scale


@kernel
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
