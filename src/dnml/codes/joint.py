"""Latent stochastic complexity (LSC) of a finite mixture of any component family."""

import math
from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike, NDArray

from dnml.codes.latent import log_latent_complexity
from dnml.codes.mixture import dnml_mixture
from dnml.codes.multinomial import log_multinomial_complexity


def lsc_mixture(
    x: ArrayLike,
    labels: ArrayLike,
    k: int,
    component_loss: Callable[[NDArray[Any]], float],
    log_component_complexity: Callable[[int], float],
) -> float:
    """LSC (Hirai and Yamanishi 2013) of rows together with their labels.

    Parameters
    ----------
    x : array_like of shape (n, ...)
        The rows.
    labels : array_like of shape (n,)
        Each row's group, from 0 to k - 1.
    k : int
        The number of groups. An empty group still counts.
    component_loss : callable
        Gives minus the greatest log-likelihood of one group's rows.
    log_component_complexity : callable
        Gives ln C of one component on r >= 1 rows, or minus infinity for a size that is not allowed.

    Returns
    -------
    float
        The code length, in nats; infinite if a group has a size that is not allowed.

    Examples
    --------
    >>> import math
    >>> from dnml.codes import log_normal_mean_complexity, lsc_mixture
    >>> def loss(rows):
    ...     return len(rows) * (math.log(2 * math.pi) + rows.var()) / 2
    >>> def complexity(r):
    ...     return log_normal_mean_complexity(r, (0, 20), variance=1)
    >>> round(lsc_mixture([1, 2, 3, 11, 12, 14], [0, 0, 0, 1, 1, 1], 2, loss, complexity), 3)
    18.81
    """
    sizes: list[int] = []

    def loss(rows: NDArray[Any]) -> float:
        sizes.append(len(rows))
        return math.inf if log_component_complexity(len(rows)) == -math.inf else component_loss(rows)

    total, n = dnml_mixture(x, labels, k, loss).total, sum(sizes)
    complexities = [0.0, *map(log_component_complexity, range(1, n + 1))]
    return total - log_multinomial_complexity(n, k) + log_latent_complexity(complexities, k)
