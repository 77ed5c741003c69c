"""Compiles the other kernels of a first run, while its own process compiles EM."""

import numpy as np

from dnml.codes.multinomial import code_length, log_complexity, log_complexity_between
from dnml.families.clusters.model.seeding import seed_labels
from dnml.families.clusters.model.splitting import best_cuts
from dnml.mixture.model.gaussian.forms import FORMS
from dnml.mixture.model.gaussian.layout import MEANS
from dnml.mixture.model.gaussian.lengths import shortest_length
from dnml.mixture.model.moves import label_and_weigh

if __name__ == "__main__":
    rows, weights = np.eye(2), np.ones(2)
    shortest_length(np.ones((2, MEANS + 4)), weights, FORMS["diagonal"], 2.0, weights)
    code_length(weights)
    labels = seed_labels(rows, weights, 2, 1, 0, np.random.default_rng(0))
    best_cuts(rows, weights, labels, 2, 1)
    label_and_weigh(rows, weights, labels, np.zeros(2))
    log_complexity_between(2.0, 2.0)
    log_complexity(2.0, 2.0)
