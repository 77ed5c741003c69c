"""SQUAREM (Varadhan and Roland 2008): two EM steps, then a jump along the curve that they trace."""

import math

from dnml.arrays import Flags, Floats
from dnml.numerics.kernel import kernel

GOING, CONVERGED, SPENT = 0, 1, 2
HISTORY = 3
"""Earlier states that `steer` keeps."""
_CYCLE_START, _PLAIN, _LONGEST_JUMP, _DONE = 0, 1, 2, 3
NOTES = 4
"""Numbers that `steer` keeps. They start at zero."""


@kernel
def steer(
    passes: int,
    tolerance: float,
    log_likelihood: float,
    state: Floats,
    image: Floats,
    positive: Flags,
    history: Floats,
    notes: Floats,
) -> int:
    """Take in an EM pass, which mapped `state` to `image`, and write the next state to try.

    A run ends only at the head of a cycle, where `state` is untouched and `log_likelihood` is its own.
    `positive` marks the columns that a jump must keep above zero.
    """
    done = int(notes[_DONE])
    notes[_DONE] += 1
    phase = done % 3
    if phase == 0:
        if done == 0:
            notes[_LONGEST_JUMP] = 4.0
        elif abs(log_likelihood - notes[_CYCLE_START]) < tolerance:
            return CONVERGED
        if done + 3 > passes or not math.isfinite(log_likelihood):
            return SPENT
        notes[_CYCLE_START] = log_likelihood
    groups, width = state.shape
    if phase == 1:
        notes[_PLAIN] = log_likelihood
        speed = bend = 1e-300
        for k in range(groups):
            for p in range(width):
                history[1, k, p] = state[k, p] - history[0, k, p]
                history[2, k, p] = image[k, p]
                speed += history[1, k, p] ** 2
                bend += (image[k, p] - state[k, p] - history[1, k, p]) ** 2
        jump = min(max(1.0, math.sqrt(speed / bend)), notes[_LONGEST_JUMP])
        if jump == notes[_LONGEST_JUMP]:
            notes[_LONGEST_JUMP] *= 2
        for k in range(groups):
            for p in range(width):
                change = image[k, p] - state[k, p] - history[1, k, p]
                value = history[0, k, p] + 2 * jump * history[1, k, p] + jump * jump * change
                state[k, p] = max(value, 0.1 * image[k, p]) if positive[p] else value
        return GOING
    overshot = phase == 2 and not log_likelihood >= notes[_PLAIN]
    if overshot:
        notes[_LONGEST_JUMP] = max(2.0, notes[_LONGEST_JUMP] / 4)
    for k in range(groups):
        for p in range(width):
            history[0, k, p] = state[k, p]
            state[k, p] = history[2, k, p] if overshot else image[k, p]
    return GOING
