"""A column of numbers without its season and its outliers."""

from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.families.changes.model.description import course_of
from dnml.families.changes.model.fitting import fit_changes
from dnml.families.changes.model.noise import Signal, Signals, outliers_in
from dnml.numerics.stop import Stop
from dnml.series.seasons import find_pattern

_ROUNDS = 4


class Adjusted(NamedTuple):
    signal: Signal
    outliers: Ints
    periods: list[float]
    waves: Floats | float = 0.0
    """What was taken from each value."""


def adjusted(values: Floats, period: float | None, stop: Stop) -> Adjusted:
    """A `period` of None is chosen among those of the calendar, and 0 is no season."""
    plain, times = _without_outliers(values), np.arange(len(values))
    centre, unit = plain.signal.centre, plain.signal.unit
    left, best, least, blanks = values - centre, plain, np.inf, plain.outliers
    # A shift distorts the waves, so they are estimated again without it.
    for _ in range(_ROUNDS):
        if not (pattern := find_pattern(left / unit, times, period, False, calendar_only=True)):
            break
        waves = unit * pattern.at(times)
        if least == np.inf:
            # The lengths compare only over the same values, and a season's peaks are no outliers.
            blanks = outliers_in(values - waves)
            least = np.inf if period else fit_changes(Signals([Signal(_blanked(values, blanks))]), stop).length
        signals = Signals([Signal(_blanked(values - waves, blanks))])
        fit = fit_changes(signals, stop)
        if (length := fit.length + pattern.cost) > least - 1:
            break
        best, least = Adjusted(signals.columns[0], blanks, pattern.periods, waves), length
        if not fit.k:
            break
        left = _blanked(values, blanks) - course_of(signals, fit, 0).means()
    return best


def _without_outliers(values: Floats) -> Adjusted:
    rows = outliers_in(values)
    return Adjusted(Signal(_blanked(values, rows)), rows, [])


def _blanked(values: Floats, rows: Ints) -> Floats:
    values = values.copy()
    values[rows] = np.nan
    return values
