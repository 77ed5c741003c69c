"""EM for Gaussian mixtures, and the single passes that score a fit."""

from typing import NamedTuple

import numpy as np

from dnml.arrays import Codes, Flags, Floats
from dnml.mixture.model.acceleration import CONVERGED, GOING, HISTORY, NOTES, SPENT, steer
from dnml.mixture.model.gaussian.data import Points
from dnml.mixture.model.gaussian.expectation import GIVEN, LOG_LIKELIHOOD, SCORE, SOFT, TOTALS, expect
from dnml.mixture.model.gaussian.forms import Form
from dnml.mixture.model.gaussian.layout import LOG_SCALE, MEANS, SHARE, SUPPORT, RowBlocks, spread_width
from dnml.mixture.model.gaussian.maximisation import maximise
from dnml.mixture.model.gaussian.triangular import room_for
from dnml.numerics.kernel import kernel
from dnml.numerics.simd import BLOCK
from dnml.numerics.stop import Stop, never_stop

_NO_LABELS = np.empty((0, BLOCK), np.int32)
_NO_SCORES = np.empty((0, 0))


class Pass(NamedTuple):
    """A state, the parameters that it gives, and what the rows say under those parameters."""

    state: Floats
    whiteners: Floats
    offsets: Floats
    image: Floats
    totals: Floats
    converged: bool


def run(
    points: Points, form: Form, start: Floats, stop: Stop, *, passes: int = 1, tolerance: float = 0.0,
    mode: int = SOFT, labels: Codes = _NO_LABELS, out: Floats = _NO_SCORES,
) -> Pass:  # fmt: skip
    """Accelerated EM for up to `passes` passes. With one pass, the state is scored and not changed."""
    state, image = start.copy(), np.empty_like(start)
    whiteners = np.empty((len(state), points.m, spread_width(form.structure, points.m)))
    offsets, totals = np.empty(len(state)), np.empty(TOTALS)
    ending = _iterate(
        *points.blocks, points.typical_weight, points.scaling.floors, form.structure, form.sharing,
        state, passes, tolerance, mode, labels, out, whiteners, offsets, image, totals, stop,
    )  # fmt: skip
    return Pass(state, whiteners, offsets, image, totals, ending == CONVERGED)


def from_labels(points: Points, form: Form, labels: Codes, k: int, passes: int, stop: Stop) -> Pass:
    """The statistics of a grouping, in `image`. `labels` are in blocks, and -1 leaves a row out.

    Blanks, and the multiples of a shared covariance, take several `passes` to settle.
    """
    m, width = points.m, spread_width(form.structure, points.m)
    state = np.zeros((k, MEANS + m + m * width))
    state[:, :LOG_SCALE] = 1
    state[:, MEANS + m :: m + 1 if width > 1 else 1] = 1
    return run(points, form, state, stop, passes=passes, mode=GIVEN, labels=labels)


def log_joint(blocks: RowBlocks, state: Floats, whiteners: Floats, offsets: Floats) -> Floats:
    """ln p(row, cluster) of new rows, as (rows, clusters), in standardised units."""
    joint = np.empty((blocks.rows, len(state)))
    _iterate(
        *blocks, 1.0, offsets, 0, 0, state, 0, 0.0,
        SCORE, _NO_LABELS, joint, whiteners, offsets, np.empty_like(state), np.empty(TOTALS), never_stop(),
    )  # fmt: skip
    return joint


@kernel
def _iterate(
    x: Floats, weights: Floats, has_blank: Flags, rows: int, total_weight: float, typical_weight: float,
    floors: Floats, structure: int, sharing: int, state: Floats, passes: int, tolerance: float,
    mode: int, labels: Codes, out: Floats, whiteners: Floats, offsets: Floats, image: Floats,
    totals: Floats, stop: Stop,
) -> int:  # fmt: skip
    """With no `passes`, the parameters are taken as given. Calling `expect` from Python would build it again."""
    clusters, m, width = whiteners.shape
    pooled, factors, precision = np.empty((m, width)), room_for(m, width), np.empty((m, width))
    log_scales, notes = np.empty(clusters), np.zeros(NOTES)
    history = np.empty((HISTORY, clusters, state.shape[1]))
    positive = np.empty(state.shape[1], np.bool_)
    for p in range(state.shape[1]):
        is_variance = p >= MEANS + m and (width == 1 or (p - MEANS - m) % (m + 1) == 0)
        positive[p] = p < LOG_SCALE or is_variance
    ending, done = GOING, 0
    while ending == GOING:
        if passes:
            maximise(
                state, structure, sharing, float(rows), total_weight / typical_weight, floors,
                whiteners, offsets, log_scales, pooled, factors, precision,
            )  # fmt: skip
        expect(x, weights, has_blank, state, whiteners, offsets, mode, labels, out, image, totals, stop)
        for k in range(clusters):
            image[k, SHARE] /= total_weight
            image[k, SUPPORT] /= rows
            image[k, LOG_SCALE] = log_scales[k]
        if mode == SOFT:
            ending = steer(passes, tolerance, totals[LOG_LIKELIHOOD], state, image, positive, history, notes)
        elif done + 1 >= passes:
            ending = SPENT
        else:
            for k in range(clusters):
                for p in range(state.shape[1]):
                    state[k, p] = image[k, p]
        done += 1
    return ending
