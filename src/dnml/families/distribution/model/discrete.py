"""The laws of counts that SciPy lacks, in its form."""

from typing import Any

import numpy as np
from scipy import special, stats

from dnml.arrays import Floats


class _ZeroInflated(stats.rv_discrete):
    """A share of extra zeros, then the arguments of `base`."""

    base: Any

    def _argcheck(self, zeros: Floats, *rest: Floats) -> Any:
        return (zeros >= 0) & (zeros < 1) & self.base._argcheck(*rest)

    def _logpmf(self, k: Floats, zeros: Floats, *rest: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.logaddexp(np.log(zeros * (k == 0)), np.log1p(-zeros) + self.base.logpmf(k, *rest))

    def _pmf(self, k: Floats, *arguments: Floats) -> Floats:
        return np.exp(self._logpmf(k, *arguments))

    def _cdf(self, k: Floats, zeros: Floats, *rest: Floats) -> Floats:
        return zeros + (1 - zeros) * self.base.cdf(k, *rest)

    def _sf(self, k: Floats, zeros: Floats, *rest: Floats) -> Floats:
        return (1 - zeros) * self.base.sf(k, *rest)

    def _ppf(self, q: Floats, zeros: Floats, *rest: Floats) -> Floats:
        return np.maximum(0, self.base.ppf(np.maximum(0, q - zeros) / (1 - zeros), *rest))

    def _stats(self, zeros: Floats, *rest: Floats) -> tuple[Floats, Floats, None, None]:
        mean, variance = self.base.stats(*rest)
        return (1 - zeros) * mean, (1 - zeros) * (variance + zeros * mean**2), None, None


class _InflatedPoisson(_ZeroInflated):
    base = stats.poisson


class _InflatedNegativeBinomial(_ZeroInflated):
    base = stats.nbinom


class _Zeta(stats.rv_discrete):
    """Proportional to k ** -exponent, from `minimum` on."""

    def _get_support(self, exponent: Floats, minimum: Floats) -> tuple[Floats, float]:
        return minimum, np.inf

    def _logpmf(self, k: Floats, exponent: Floats, minimum: Floats) -> Floats:
        return -exponent * np.log(k) - np.log(special.zeta(exponent, minimum))

    def _pmf(self, k: Floats, exponent: Floats, minimum: Floats) -> Floats:
        return np.exp(self._logpmf(k, exponent, minimum))

    def _sf(self, k: Floats, exponent: Floats, minimum: Floats) -> Floats:
        return special.zeta(exponent, np.floor(k) + 1) / special.zeta(exponent, minimum)

    def _cdf(self, k: Floats, exponent: Floats, minimum: Floats) -> Floats:
        return 1 - self._sf(k, exponent, minimum)

    def _ppf(self, q: Floats, exponent: Floats, minimum: Floats) -> Floats:
        """By bisection, up to the largest whole number that a float holds exactly."""
        low, high = np.zeros_like(q) + minimum - 1, np.full_like(q, 2.0**53)
        for _ in range(54):
            is_enough = self._sf(middle := np.ceil((low + high) / 2), exponent, minimum) <= 1 - q
            low, high = np.where(is_enough, low, middle), np.where(is_enough, middle, high)
        return high

    def _munp(self, order: int, exponent: Floats, minimum: Floats) -> Floats:
        moment = special.zeta(exponent - order, minimum) / special.zeta(exponent, minimum)
        return np.where(exponent > order + 1, moment, np.inf)


inflated_poisson = _InflatedPoisson(name="zero-inflated-poisson", shapes="zeros, mu")
inflated_negative_binomial = _InflatedNegativeBinomial(name="zero-inflated-negative-binomial", shapes="zeros, n, p")
zeta = _Zeta(name="discrete-power-law", shapes="exponent, minimum")
