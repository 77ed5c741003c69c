"""What is needed of a distribution. It has a size, which changes with the units, and perhaps forms, which do not."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from dnml.arrays import Floats

Point = tuple[float, ...]
"""ln size, then the forms: coordinates without limits, in which the luckiness is laid out."""


class Law(NamedTuple):
    support: Literal["real", "non-negative", "positive", "shares", "counts"]
    scipy: Any
    estimate: Callable[[Floats, Floats], Point]
    """From different values and their shares."""
    arguments: Callable[..., dict[str, float]]
    """SciPy's, at a point."""
    parameters: Callable[..., dict[str, float]]
    """Under their usual names, from SciPy's arguments."""
    log_volume: Callable[..., float]
    """ln sqrt(det I) at a point, for one observation, without the coordinates of `log_extras`."""
    log_extras: Callable[..., Sequence[float]] = lambda *point: ()
    """ln sqrt(I) of each last coordinate, given those before it, where a limit of it is a simpler law."""
    odds: float = 14
    """Naming it costs the logarithm of this."""
    has_minimum: bool = False
    """Its size is where it starts, which the least value gives far more sharply than a mean would."""


def moments(x: Floats, shares: Floats) -> tuple[float, float]:
    mean = float(shares @ x)
    return mean, math.sqrt(shares @ (x - mean) ** 2)


def log_mean(x: Floats, shares: Floats) -> Point:
    return (math.log(shares @ x),)
