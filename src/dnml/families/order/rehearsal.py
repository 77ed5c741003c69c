"""Small fits that reach every kernel, for `dnml compile`."""

from dnml.families.order.estimator import Autoregression
from dnml.families.order.simulate import make_autoregression


def rehearse() -> None:
    Autoregression().fit(make_autoregression())
