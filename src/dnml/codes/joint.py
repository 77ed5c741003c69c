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
    """LSC (Hirai and Yamanishi 2013) of the rows `x` together with `labels` from 0 to k - 1.

    `component_loss` gives minus the greatest log-likelihood of one group's rows. `log_component_complexity` gives
    ln C of one component on r >= 1 rows, or minus infinity for a size that is not allowed.
    """
    sizes: list[int] = []

    def loss(rows: NDArray[Any]) -> float:
        sizes.append(len(rows))
        return math.inf if log_component_complexity(len(rows)) == -math.inf else component_loss(rows)

    total, n = dnml_mixture(x, labels, k, loss).total, sum(sizes)
    complexities = [0.0, *map(log_component_complexity, range(1, n + 1))]
    return total - log_multinomial_complexity(n, k) + log_latent_complexity(complexities, k)
