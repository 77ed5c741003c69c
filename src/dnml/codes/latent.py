"""The normaliser of latent stochastic complexity (LSC): NML for data and labels together."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from dnml.arrays import Floats
from dnml.codes.checks import whole_number
from dnml.errors import InputError, unknown
from dnml.numerics.kernel import kernel


def log_latent_complexity(
    log_component_complexities: ArrayLike, k: int, *, method: Literal["fft", "direct"] = "fft"
) -> float:
    """ln C_n(k) of a mixture of `k` components (Hirai and Yamanishi 2013).

    Parameters
    ----------
    log_component_complexities : array_like of shape (n + 1,)
        Entry r is ln C of one component on r points, for r = 0..n; minus infinity forbids that size.
    k : int
        The number of components, at least 1.
    method : {"fft", "direct"}, default "fft"
        "direct" convolves in O(n^2 log k) time. "fft" is our O(n log n log k) route, and hands over to "direct" where
        rounding would spoil it.

    Returns
    -------
    float
        ln C_n(k), in nats.

    Examples
    --------
    >>> from dnml.codes import log_latent_complexity, log_naive_bayes_complexities
    >>> round(log_latent_complexity(log_naive_bayes_complexities(100, [2, 3]), 2), 3)
    14.422
    """
    k = whole_number("k", k, 1)
    component = np.asarray(log_component_complexities, dtype=float)
    if component.ndim != 1 or component.size == 0 or not np.all(component < np.inf):
        raise InputError("log_component_complexities must list a number or -inf for each size from 0 to n.")
    if method not in ("fft", "direct"):
        raise unknown("method", method, ["fft", "direct"])
    n = len(component) - 1
    if k == 1 or n == 0 or component.max() == -np.inf:
        return k * float(component[n])
    factors = np.zeros(n + 1)
    _fill_size_factors(factors)
    series = component + factors
    coefficient = _coefficient_by_fft(series, k) if method == "fft" else None
    if coefficient is None:
        coefficient = float(_power(series, k, _log_convolve)[n])
    return coefficient - float(factors[n])


def _coefficient_by_fft(series: Floats, k: int) -> float | None:
    """ln of the last coefficient of exp(series) ^ k, or None if it drowns in rounding."""
    n = len(series) - 1
    tilt, log_total, weights = _tilt_to_mean(series, n / k)
    length = 1 << (2 * n).bit_length()

    def convolve(a: Floats, b: Floats) -> Floats:
        spectrum = np.fft.rfft(a, length)
        return np.fft.irfft(spectrum * (spectrum if b is a else np.fft.rfft(b, length)), length)[: n + 1]

    powered = _power(weights, k, convolve)
    if not powered[n] > 1e-6 * max(powered.max(), 1 / n):
        return None
    return math.log(powered[n]) + k * log_total - tilt * n


def _tilt_to_mean(series: Floats, mean: float) -> tuple[float, float, Floats]:
    """Find t so that the weights exp(series + t r), normalised, have about this mean.

    That moves the wanted coefficient to the peak of the convolution, where the FFT is accurate.
    """
    sizes = np.arange(len(series), dtype=float)
    low, high, tilt = -50.0, 50.0, 0.0
    for _ in range(100):
        used = tilt
        exponents = series + used * sizes
        peak = float(exponents.max())
        weights = np.exp(exponents - peak)
        total = float(weights.sum())
        weights /= total
        centre = float(weights @ sizes)
        variance = float(weights @ (sizes - centre) ** 2)
        if abs(centre - mean) <= 1e-3 * math.sqrt(variance):
            break
        low, high = (used, high) if centre < mean else (low, used)
        newton = used + centre * (1 - centre / mean) / variance if variance > 0 else math.nan
        tilt = newton if low < newton < high else (low + high) / 2
    return used, peak + math.log(total), weights


def _power(base: Floats, exponent: int, multiply: Callable[[Floats, Floats], Floats]) -> Floats:
    result = base
    for bit in bin(exponent)[3:]:
        result = multiply(result, result)
        if bit == "1":
            result = multiply(result, base)
    return result


def _log_convolve(a: Floats, b: Floats) -> Floats:
    return np.array([np.logaddexp.reduce(a[: r + 1] + b[r::-1]) for r in range(len(a))])


@kernel
def _fill_size_factors(factors: Floats) -> None:
    """ln(r^r e^-r / r!)."""
    for r in range(1, len(factors)):
        if r < 100:
            factors[r] = r * math.log(r) - r - math.lgamma(r + 1.0)
        else:
            s = 1 / r
            factors[r] = -0.5 * math.log(2 * math.pi * r) - s * (1 / 12 - s * s * (1 / 360 - s * s / 1260))
