"""Values from a named distribution."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from dnml.arrays import Floats
from dnml.errors import unknown


def make_distribution(n: int = 1000, family: str = "gamma", *, random_state: int | None = 0) -> Floats:
    """Draws from a typical member of any family that `dnml.Distribution` knows."""
    rng = np.random.default_rng(random_state)
    draws: dict[str, Callable[[], ArrayLike]] = {
        "normal": lambda: rng.normal(10, 3, n),
        "laplace": lambda: rng.laplace(10, 2, n),
        "exponential": lambda: rng.exponential(5, n),
        "gamma": lambda: rng.gamma(3, 2, n),
        "weibull": lambda: 5 * rng.weibull(2, n),
        "log-normal": lambda: rng.lognormal(1, 0.6, n),
        "poisson": lambda: rng.poisson(4, n),
        "geometric": lambda: rng.geometric(0.3, n) - 1,
    }
    if family not in draws:
        raise unknown("family", family, draws)
    return np.asarray(draws[family](), dtype=np.float64)
