"""One cloud that is not Gaussian, as the rival of several Gaussian groups that overlap. Our extension."""

import math
from collections.abc import Iterable

import numpy as np
from scipy.special import gammaln, ndtri

from dnml.arrays import Floats

_POWERS = np.array([0.5, 0.75, 1, 1.4, 2, 3, 5, 12])
"""Of a generalised normal law, from peaked with heavy tails to nearly uniform."""
_MARGINS = np.array([0.003, 0.01, 0.03, 0.1, 0.3, 1, 3])
_TAIL_DEGREES = (3, 6, 15)
_BENDS = (2, 3, 5, 9)
_MOST_TOGETHER, _MOST_APART = 24, 200


def cloud_saving(rows: Floats) -> float:
    """The nats that the best single-peaked law saves over one Gaussian, its further parameters paid for."""
    (n, m), rows = rows.shape, rows - rows.mean(axis=0)
    if m > _MOST_TOGETHER or n < 2 * m + 2:
        columns = rows.T[:: -(-m // _MOST_APART)]
        return sum(map(_peak_saving, columns)) * m / len(columns)
    variances, axes = np.linalg.eigh(rows.T @ rows / n)
    sphered = rows @ axes / np.sqrt(np.maximum(variances, 1e-12 * variances[-1] + 1e-300))
    return max(_skewed_columns(rows), _independent_sources(sphered), _heavy_tails(sphered), _bent(sphered))


def least_tested(columns: int) -> int:
    """The rows that a component needs before its shape can be judged."""
    return 3 * columns + 5


def misfit(components: Iterable[Floats]) -> float:
    """The nats by which the rows of these components show, all together, that they are not Gaussian.

    From the skewness and kurtosis of Mardia (1970), each pooled into one parameter.
    """
    skew = freedom = excess = variance = 0.0
    for rows in components:
        n, m = rows.shape
        if n < least_tested(m):
            continue
        rows = rows - rows.mean(axis=0)
        rows = np.linalg.solve(np.linalg.cholesky(rows.T @ rows / n + 1e-10 * np.eye(m)), rows.T).T
        thirds = sum(float(np.square((rows.T * column) @ rows).sum()) for column in rows.T) / (6 * n)
        skew += thirds * (m + 1) * (n + 1) * (n + 3) / (n * ((n + 1) * (m + 1) - 6))
        freedom += m * (m + 1) * (m + 2) / 6
        excess += float(np.square(np.square(rows).sum(axis=1)).sum()) - n * m * (m + 2) * (n - 1) / (n + 1)
        variance += 8 * m * (m + 2) * n
    ratio = max(1.0, skew / freedom) if freedom else 1.0
    return freedom / 2 * (ratio - 1 - math.log(ratio)) + (excess**2 / variance / 2 if variance else 0.0)


def _peak_saving(values: Floats) -> float:
    """Of the best single-peaked law for one column, with two further parameters."""
    n, values = len(values), (values - values.mean()) / (values.std() + 1e-300)
    least = min(_two_sided(values), _bounded(values if (values**3).sum() > 0 else -values))
    return max(0.0, n * (math.log(2 * math.pi * math.e) / 2 - least) - math.log(n))


def _bounded(values: Floats) -> float:
    """Nats per value, if a root or the logarithm of the distance from a bound is normal. Gamma laws nearly are."""
    logs, lengths = np.log(values - values.min() + _MARGINS[:, None]), []
    for power in (1e-3, 1 / 3, 1 / 2):
        spreads = (np.expm1(power * logs) / power).var(axis=1) + 1e-300
        lengths.append((np.log(2 * math.pi * math.e * spreads) / 2 + (1 - power) * logs.mean(axis=1)).min())
    return float(min(lengths))


def _two_sided(values: Floats) -> float:
    """Nats per value of a generalised normal law. Given its peak and power, its width on each side is explicit."""
    n = len(values)
    gaps = values - np.quantile(values, [0, 0.02, 0.05, *np.linspace(0.1, 0.9, 9), 0.95, 0.98, 1])[:, None]
    logs, is_above, least = np.log(np.abs(gaps) + 1e-9), gaps > 0, math.inf
    for power in _POWERS.tolist():
        terms = np.exp(power * logs)
        widths = sum((terms * side).sum(axis=1) ** (1 / (power + 1)) for side in (is_above, ~is_above))
        each = (power + 1) / power * math.log(np.min(widths)) + (math.log(power / n) + 1) / power
        least = min(least, each + math.lgamma(1 + 1 / power))
    return least


def _skewed_columns(rows: Floats) -> float:
    """Each column has a law of its own, and they are tied by a Gaussian copula."""
    scores = ndtri((rows.argsort(axis=0).argsort(axis=0) + 0.5) / len(rows))
    plain, ranked = (
        np.linalg.slogdet(np.atleast_2d(np.corrcoef(own.T)) + 1e-9 * np.eye(rows.shape[1]))[1] for own in (rows, scores)
    )
    return sum(map(_peak_saving, rows.T)) + len(rows) / 2 * float(plain - ranked)


def _independent_sources(sphered: Floats) -> float:
    """The rotation is FastICA's (Hyvarinen 1999), for tails or for skew. It is paid for where a source has a shape."""
    (n, m), best = sphered.shape, 0.0
    for is_skew in (False, True):
        rotation = np.eye(m)
        for _ in range(30):
            sources = sphered @ rotation
            slopes = sources**2 if is_skew else np.tanh(sources)
            bends = 0.0 if is_skew else (1 - slopes**2).mean(axis=0)
            left, _, right = np.linalg.svd(sphered.T @ slopes / n - rotation * bends)
            rotation = left @ right
        savings = np.array([_peak_saving(source) for source in (sphered @ rotation).T])
        shaped = int(np.count_nonzero(savings))
        best = max(best, float(savings.sum()) - (shaped * (m - 1) - shaped * (shaped - 1) / 2) * math.log(n) / 2)
    return best


def _heavy_tails(sphered: Floats) -> float:
    """Student's t."""
    (n, m), best = sphered.shape, -math.inf
    for degrees in _TAIL_DEGREES:
        weights = np.ones(n)
        for _ in range(8):
            residuals = sphered - weights @ sphered / weights.sum()
            spread = (residuals.T * weights) @ residuals / weights.sum() + 1e-9 * np.eye(m)
            distances = (residuals @ np.linalg.inv(spread) * residuals).sum(axis=1)
            weights = (degrees + m) / (degrees + distances)
        constant = gammaln((degrees + m) / 2) - gammaln(degrees / 2) - m / 2 * math.log(degrees * math.pi)
        likelihood = n * (constant - np.linalg.slogdet(spread)[1] / 2)
        best = max(best, float(likelihood - (degrees + m) / 2 * np.log1p(distances / degrees).sum()))
    return best + n * m / 2 * math.log(2 * math.pi * math.e) - math.log(len(_TAIL_DEGREES))


def _bent(sphered: Floats) -> float:
    """A single-peaked law along a curve, and Gaussian across it. The curve is a polynomial over a principal axis."""
    (n, m), best = sphered.shape, 0.0
    for axis in range(max(0, m - 2), m if m > 1 else 0):
        along, others = sphered[:, axis], np.delete(sphered, axis, axis=1)
        shape = _peak_saving(along)
        for degree in _BENDS:
            terms = np.polynomial.legendre.legvander(along / np.abs(along).max(), degree)
            across = others - terms @ np.linalg.lstsq(terms, others, rcond=None)[0]
            narrowing = -n / 2 * float(np.linalg.slogdet(across.T @ across / n + 1e-9 * np.eye(m - 1))[1])
            best = max(best, shape + narrowing - (degree - 1) * (m - 1) * math.log(n) / 2)
    return best
