"""Small fits that reach every kernel, for `dnml compile`."""

from dnml.families.distribution.estimator import Distribution
from dnml.families.distribution.simulate import make_distribution


def rehearse() -> None:
    for family in ("gamma", "poisson"):
        Distribution().fit(make_distribution(200, family))
