"""Small fits that reach every kernel, for `dnml compile`."""

from dnml.families.changes.estimator import ChangePoints
from dnml.families.changes.simulate import make_changes


def rehearse() -> None:
    for sizes in (None, 2):
        ChangePoints(sizes).fit(make_changes())
