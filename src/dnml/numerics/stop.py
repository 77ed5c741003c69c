"""How a running kernel hears of Ctrl-C or the time limit."""

import numpy as np
from numpy.typing import NDArray

Stop = NDArray[np.uint8]
"""One flag that a kernel can read. Once `stop[0]` is set, return soon; the result is thrown away."""


def never_stop() -> Stop:
    return np.zeros(1, np.uint8)
