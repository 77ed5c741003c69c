"""Small fits that reach every kernel, for `dnml compile`."""

from dnml.families.states.estimator import HiddenMarkovModel
from dnml.families.states.simulate import make_states


def rehearse() -> None:
    for levels in (None, 3):
        HiddenMarkovModel().fit(make_states(200, 2, 2, levels=levels)[0])
