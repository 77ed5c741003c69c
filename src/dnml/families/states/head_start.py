"""Compiles the other kernels of a first run, while its own process compiles Gaussian EM."""

import numpy as np

from dnml.codes.multinomial import code_length
from dnml.families.states.model.chain import chances_of, relative_densities, smooth
from dnml.mixture.model.acceleration import HISTORY, NOTES, steer
from dnml.mixture.model.gaussian.forms import FORMS
from dnml.mixture.model.gaussian.layout import MEANS
from dnml.mixture.model.gaussian.lengths import shortest_length

if __name__ == "__main__":
    ones, flags, state = np.ones(2), np.ones(2, bool), np.eye(2)
    smooth(relative_densities(state)[0], flags, chances_of(np.ones((3, 2))))
    steer(1, 0.0, 0.0, state, state, flags, np.empty((HISTORY, 2, 2)), np.zeros(NOTES))
    shortest_length(np.ones((2, MEANS + 4)), ones, FORMS["diagonal"], 2.0, ones)
    code_length(ones)
