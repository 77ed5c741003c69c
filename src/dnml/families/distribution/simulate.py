"""Values from a named distribution."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from dnml.arrays import Floats
from dnml.errors import unknown


def make_distribution(n: int = 1000, family: str = "gamma", *, random_state: int | None = 0) -> Floats:
    """Draws from a typical member of any family that `dnml.Distribution` knows.

    Parameters
    ----------
    n : int, default 1000
        The number of draws.
    family : str, default "gamma"
        Its name, such as "normal", "weibull", "student-t", "poisson" or "negative-binomial".
    random_state : int or None, default 0
        The seed. None gives new data on each call.

    Returns
    -------
    ndarray of shape (n,)
        The draws, as floats even where they are counts.

    Examples
    --------
    >>> from dnml.datasets import make_distribution
    >>> counts = make_distribution(500, "poisson")
    >>> counts.shape, round(float(counts.mean()))
    ((500,), 4)
    """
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
        "student-t": lambda: 10 + 2 * rng.standard_t(4, n),
        "beta": lambda: rng.beta(2, 3, n),
        "power-law": lambda: 2 * (1 + rng.pareto(1.5, n)),
        "negative-binomial": lambda: rng.negative_binomial(3, 0.3, n),
        "zero-inflated-poisson": lambda: rng.poisson(4, n) * (rng.random(n) > 0.3),
        "zero-inflated-negative-binomial": lambda: rng.negative_binomial(3, 0.3, n) * (rng.random(n) > 0.3),
        "discrete-power-law": lambda: rng.zipf(2.5, n),
    }
    if family not in draws:
        raise unknown("family", family, draws)
    return np.asarray(draws[family](), dtype=np.float64)
