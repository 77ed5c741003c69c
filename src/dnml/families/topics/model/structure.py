"""Does a corpus have any topics at all?

Where most words occur once or twice, the NML code of one topic is wasteful, and cutting the vocabulary into arbitrary
topics shortens it. A Dirichlet code whose prior suits the counts has little such slack.
"""

import numpy as np
from scipy.special import gammaln

from dnml.arrays import Codes
from dnml.families.topics.model.labels import drawn_labels
from dnml.families.topics.model.lengths import draws_for
from dnml.families.topics.model.posterior import Posterior

_PRIORS = 2.0 ** np.arange(-10, 14, 0.5)
MARGIN = 3.0
"""In nats. Topics that are all alike tie with one topic, and chance must not break the tie."""


def saving(posterior: Posterior) -> float:
    """The nats by which these topics beat one topic when both are coded with the best symmetric Dirichlet priors."""
    counts, rng = posterior.counts, np.random.default_rng(0)
    draws = (drawn_labels(posterior, rng) for _ in range(draws_for(counts)))
    lengths = [_dirichlet_length(t.by_word) + _dirichlet_length(t.by_document.T) - t.surprise for t in draws]
    return _dirichlet_length(counts.frequencies.astype(np.int32)[:, None]) - float(np.mean(lengths))


def _dirichlet_length(tally: Codes) -> float:
    """Of one sequence per column, under the best prior of the grid."""
    values, cells = np.unique(tally[tally > 0], return_counts=True)
    priors, totals = _PRIORS[:, None], _PRIORS[:, None] * len(tally)
    lengths = (gammaln(totals + tally.sum(axis=0)) - gammaln(totals)).sum(axis=1)
    return float((lengths - (gammaln(priors + values) - gammaln(priors)) @ cells).min())
