"""Rows with blanks under a Gaussian model that is given by its precision."""

import math
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats


class Completed(NamedTuple):
    rows: Floats
    """With each blank's expected value."""
    doubt: Floats
    """The sum of the blanks' covariances."""
    log_densities: Floats
    """Of the observed cells."""


def completed(centred: Floats, precision: Floats) -> Completed:
    blanks = np.isnan(centred)
    rows, doubt, freed = np.where(blanks, 0, centred), np.zeros_like(precision), np.zeros(len(centred))
    for i in np.flatnonzero(blanks.any(axis=1)):
        block = np.ix_(blanks[i], blanks[i])
        covariance = np.linalg.inv(precision[block])
        rows[i, blanks[i]] = -covariance @ (precision[blanks[i]] @ rows[i])
        doubt[block] += covariance
        freed[i] = np.linalg.slogdet(covariance)[1]
    squares = np.einsum("ij,ij->i", rows @ precision, rows) + (~blanks).sum(axis=1) * math.log(2 * math.pi)
    return Completed(rows, doubt, (np.linalg.slogdet(precision)[1] + freed - squares) / 2)


def expected_moments(centred: Floats, precision: Floats) -> tuple[Floats, Floats, Floats]:
    """The means, the deviations and the correlations: one step of EM."""
    rows, doubt = completed(centred, precision)[:2] if np.isnan(centred).any() else (centred, 0.0)
    means = rows.mean(axis=0)
    covariance = (rows.T @ rows + doubt) / len(rows) - np.outer(means, means)
    roots = np.sqrt(covariance.diagonal())
    return means, roots, covariance / roots / roots[:, None]
