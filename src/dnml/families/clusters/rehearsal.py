"""Small fits that reach every kernel, for `dnml compile`."""

import numpy as np

from dnml.families.clusters.estimator import GaussianMixture
from dnml.families.clusters.simulate import make_clusters


def rehearse() -> None:
    rows = make_clusters(200, 3)[0]
    GaussianMixture().fit(rows)
    rows[::9, 0] = np.nan
    GaussianMixture(2, categories="x3", outliers=True).fit(np.c_[rows, np.arange(200) % 2])
