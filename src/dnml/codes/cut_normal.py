"""The normal distribution cut off at 0, for priors with a one-sided slab."""

import math

from dnml.numerics.kernel import kernel


@kernel
def cut_normal(z: float) -> tuple[float, float, float]:
    """For the density exp(z x - x^2 / 2) on x > 0: the log of its integral, its mean and its mean square."""
    if z > 6:
        return 0.5 * z * z + 0.9189385332046727, z, 1 + z * z
    if z < -25:
        w = 1 / (z * z)
        return math.log(-(1 - w + 3 * w * w) / z), -(1 - 2 * w + 10 * w * w) / z, 2 * w * (1 - 5 * w)
    integral = 1.2533141373155003 * math.erfc(-z * 0.7071067811865476) * math.exp(0.5 * z * z)
    mean = z + 1 / integral
    return math.log(integral), mean, 1 + z * mean
