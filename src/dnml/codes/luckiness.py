"""Luckiness NML for the Gaussian: a code with no limits on its domain."""

import math

import numpy as np
from numpy.typing import ArrayLike

from dnml.codes.checks import finite_rows
from dnml.codes.gaussian import log_multivariate_gamma
from dnml.errors import InputError


def gaussian_luckiness_code_length(
    x: ArrayLike, *, center: ArrayLike, scatter: ArrayLike, nu: float, kappa: float
) -> float:
    """Length of Gaussian points under a conjugate luckiness.

    Our derivation; compare Miyaguchi (2017). The luckiness acts like `kappa` earlier points with mean `center`, and
    `nu` with `scatter`.

    Parameters
    ----------
    x : array_like of shape (n, m) or (n,)
        Finite points, one a row. A flat sequence is one column.
    center : array_like of shape (m,)
        The mean that the luckiness favours. A number will do for m = 1.
    scatter : array_like of shape (m, m)
        The positive definite scatter matrix of the earlier points. A number will do for m = 1.
    nu : float
        The weight of `scatter`, above m - 1.
    kappa : float
        The weight of `center`, above 0.

    Returns
    -------
    float
        The code length, in nats. It is finite for any number of points, tied ones included.

    Examples
    --------
    >>> from dnml.codes import gaussian_luckiness_code_length
    >>> round(gaussian_luckiness_code_length([2.0, 2.0, 2.0], center=0, scatter=1, nu=1, kappa=1), 3)
    5.755
    """
    mean0 = np.atleast_1d(np.asarray(center, dtype=float))
    scatter0 = np.atleast_2d(np.asarray(scatter, dtype=float))
    rows = finite_rows(x)
    n, m = len(rows), len(mean0)
    if scatter0.shape != (m, m) or (n and rows.shape[1] != m):
        raise InputError(f"center has {m} entries, so x needs {m} columns and scatter must be {m} x {m}.")
    if not (nu > m - 1 and kappa > 0 and np.linalg.eigvalsh(scatter0)[0] > 0):
        raise InputError(f"The luckiness needs nu > {m - 1}, kappa > 0 and a positive definite scatter.")
    if n == 0:
        return 0.0
    mean = rows.mean(axis=0)
    total = scatter0 + (rows - mean).T @ (rows - mean)
    total += n * kappa / (n + kappa) * np.outer(mean - mean0, mean - mean0)
    return float(
        n * m / 2 * math.log(math.pi)
        + m / 2 * math.log1p(n / kappa)
        + log_multivariate_gamma(nu / 2, m)
        - log_multivariate_gamma((nu + n) / 2, m)
        + (nu + n) / 2 * np.linalg.slogdet(total).logabsdet
        - nu / 2 * np.linalg.slogdet(scatter0).logabsdet
    )
