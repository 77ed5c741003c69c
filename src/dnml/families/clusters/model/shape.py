"""Whether fitted clusters are Gaussian in shape, judged by the kurtosis of their columns."""

from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats

# A departure must be both significant (one-sided, 5%) and large enough to matter at any sample size.
_LEAST_Z = 1.645
_LEAST_EXCESS = 0.15


class Kurtosis(NamedTuple):
    excess: float
    """Averaged over columns and clusters; 0 for Gaussian clusters."""
    z: float

    @property
    def is_heavy(self) -> bool:
        """Outliers, skew or a dense core."""
        return self.z > _LEAST_Z and self.excess > _LEAST_EXCESS

    @property
    def is_light(self) -> bool:
        """Flat, with sharp edges."""
        return self.z < -_LEAST_Z and self.excess < -_LEAST_EXCESS


def kurtosis(columns: Floats, memberships: Floats, floors: Floats) -> Kurtosis:
    """`columns` is (m, rows) with NaN for blanks; `memberships` is (rows, clusters), times any weights."""
    observed = ~np.isnan(columns)
    values = np.nan_to_num(columns)
    total = variance = cells = 0.0
    for weights in memberships.T:
        n = np.maximum(observed @ weights, 1e-300)
        residuals = (values - (values @ weights / n)[:, None]) * observed
        spread = residuals**2 @ weights / n
        usable = (n > 4) & (spread > floors)
        n, standard = n[usable], residuals[usable] / np.sqrt(spread[usable])[:, None]
        # The exact mean and variance of a normal sample's kurtosis.
        total += float(((standard**2) ** 2 @ weights - 3 * n * (n - 1) / (n + 1)).sum())
        errors = n * np.sqrt(24 * n * (n - 2) * (n - 3) / ((n + 1) ** 2 * (n + 3) * (n + 5)))
        if 0 < len(n) < n.min(initial=np.inf):
            # Correlated columns tell the same story twice.
            correlations = (standard * weights) @ standard.T / np.sqrt(np.outer(n, n))
            variance += float(errors @ correlations**4 @ errors)
        else:
            variance += float(errors @ errors)
        cells += float(n.sum())
    return Kurtosis(total / cells, total / variance**0.5) if cells else Kurtosis(0.0, 0.0)
