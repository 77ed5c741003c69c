"""Small fits that reach every kernel, for `dnml compile`."""

from dnml.families.histogram.estimator import Histogram
from dnml.families.histogram.simulate import make_histogram


def rehearse() -> None:
    Histogram().fit(make_histogram().round(1))
