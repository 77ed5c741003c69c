"""Small fits that reach every kernel, for `dnml compile`."""

from dnml.families.dependencies.estimator import GraphicalModel
from dnml.families.dependencies.simulate import make_ring


def rehearse() -> None:
    for method in ("two-part", "lnml-pairwise", "ulnml", "lnml-lasso"):
        GraphicalModel(method=method).fit(make_ring(100, 6)[0])
