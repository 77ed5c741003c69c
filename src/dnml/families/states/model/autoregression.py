"""Whether an autoregression shortens the code of a fit."""

import math
from dataclasses import replace

import numpy as np

from dnml.families.states.model import em
from dnml.families.states.model.carrying import Carry, last_values, slope_price, slopes_given
from dnml.families.states.model.data import Sequences
from dnml.families.states.model.em import StateFit
from dnml.families.states.model.model import StateModel
from dnml.numerics.stop import Stop
from dnml.search.contract import Size

_TURNS, _PASSES = 15, 4
_HOPE = 4
"""A fit is given up once it trails by this many times its last gain."""


def with_autoregression(
    data: Sequences, rival: float, tolerance: float, stop: Stop, task: tuple[StateFit, bool]
) -> StateFit | None:
    """A plain fit with the gradual or the sudden form, if that is shorter than the rival.

    The slopes and the states are refitted by turns.
    """
    fit, is_sudden = task
    name = fit.size.variant
    shares, values = em.expect(data, fit)[0].states, data.numbers[data.first.measured]
    hint = slopes_given(values, last_values(values, None, data.is_first), shares)
    # Unless the slopes earn half their price at once, there is nothing to carry.
    if -data.rows * np.log1p(-hint * hint).sum() / 2 < len(hint) * slope_price(data.rows) / 2:
        return None
    current = data
    data = replace(data, variants={name: data.variants[name]})
    for _ in range(_TURNS):
        levels = StateModel.of(current, fit).levels(data.numbers, data.answers, data.is_first) if is_sudden else None
        carry = Carry(slopes_given(values, last_values(values, levels, data.is_first), shares), levels)
        current, size, before = data.carrying(carry), Size(fit.size.k, name + carry.suffix), fit.length
        start = StateFit(size, fit.moves, current.emissions[size.variant].from_shares(shares))
        fit = replace(em.improve(current, start, _PASSES, tolerance, stop), carry=carry)
        gain = before - fit.length
        if not math.isfinite(gain) or abs(gain) < 3 * tolerance or fit.length - _HOPE * gain > rival:
            break
        shares = em.expect(current, fit)[0].states
    return fit if fit.length < rival else None
