"""Which components a mixture would miss least."""

import math

from dnml.arrays import Codes, Floats
from dnml.numerics.kernel import kernel


@kernel
def label_and_weigh(log_joint: Floats, weights: Floats, labels: Codes, worth: Floats) -> None:
    """Write each row's most probable component, and each component's lead over its rows' second choices."""
    for row in range(len(weights)):
        first = second = -math.inf
        label = 0
        for k in range(len(worth)):
            value = log_joint[row, k]
            if value > first:
                first, second, label = value, first, k
            elif value > second:
                second = value
        labels[row] = label
        worth[label] += weights[row] * (first - second)
