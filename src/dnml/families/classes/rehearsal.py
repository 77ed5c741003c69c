"""Small fits that reach every kernel, for `dnml compile`."""

from dnml.families.classes.estimator import LatentClassModel
from dnml.families.classes.simulate import make_classes, make_traits


def rehearse() -> None:
    LatentClassModel(traits=0).fit(make_classes(200, 6)[0])
    LatentClassModel().fit(make_traits(200, 6)[0])
