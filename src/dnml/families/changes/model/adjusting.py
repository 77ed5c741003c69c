"""Columns made fit for Gaussian segments: without season, outliers, skew, or the noise that they share."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.families.changes.model.description import course_of
from dnml.families.changes.model.fitting import fit_changes, savings_of, wandering
from dnml.families.changes.model.noise import Segmentation, Signal, Signals
from dnml.families.changes.model.segments import GAUSSIAN, change_cost
from dnml.mixture.model.gaussian.data import recording_step
from dnml.numerics.stop import Stop
from dnml.series.seasons import find_pattern

_ROUNDS, _LEAST_FOR_SCALE = 4, 30
_SHIFTS = (0.0, 0.1, 1.0)
"""A logarithm is taken from so far beyond the extreme value, in units of that value's distance from the median."""
_SCALES = 2 * len(_SHIFTS) + 1


class Adjusted(NamedTuple):
    signals: Signals
    """Of this column alone, and so is `fit`."""
    fit: Segmentation
    outliers: Ints
    periods: Sequence[float] = ()
    waves: Floats | float = 0.0
    """What was taken from each value."""
    scale: str = ""
    """On which the noise is Gaussian, if not the data's own."""

    @property
    def signal(self) -> Signal:
        return self.signals.columns[0]


def as_it_is(signal: Signal, stop: Stop) -> Adjusted:
    signals = Signals([signal])
    return Adjusted(signals, fit_changes(signals, stop), np.zeros(0, np.int64))


def adjusted(values: Floats, period: float | None, stop: Stop) -> Adjusted:
    """Each step is taken if it shortens the code. A `period` of None is chosen among those of the calendar."""
    best, cost = _without_outliers(values, values, 0.0, 0.0, stop), 0.0
    left, unit, times = values - best.signal.centre, best.signal.unit, np.arange(len(values))
    # A shift distorts the waves, so they are estimated again without it.
    for _ in range(_ROUNDS):
        if not (pattern := find_pattern(left / unit, times, period, False, calendar_only=True)):
            break
        waves = unit * pattern.at(times)
        if not period and _spoils(best, waves, pattern.cost):
            break
        found = _without_outliers(values - waves, values - waves, 0.0, pattern.cost, stop)
        if found.fit.length > best.fit.length - 1 and (best.periods or not period):
            break
        best, cost = found._replace(periods=pattern.periods, waves=waves), pattern.cost
        if not best.fit.k:
            break
        left = best.signal.values + waves - course_of(best.signals, best.fit, 0).means()
    if _is_misshapen(best):
        rest = values - best.waves
        for scale, scaled, stretch in _likely_scales(rest):
            found = _without_outliers(scaled, rest, stretch, cost + math.log(2 * _SCALES), stop)
            # The outline of a series that wanders is drawn on its own scale.
            if found.fit.length < best.fit.length and not any(wandering(found.fit)):
                best = found._replace(periods=best.periods, waves=best.waves, scale=scale)
    return best


def _spoils(best: Adjusted, waves: Floats, cost: float) -> bool:
    """Whether the waves lengthen the code at the changes found so far, even without those that no longer pay.

    Evenly spaced shifts look like a season to the lags, and a search through false waves is slow.
    """
    if not best.fit.k:
        return False
    signals = Signals([replace(best.signal, values=best.signal.values + best.waves - waves)])
    (fit,) = signals.refitted([best.fit.bounds])
    wasted = np.maximum(change_cost(signals.rows) - savings_of(signals.sums(fit.noises), fit.bounds), 0).sum()
    return bool(min(signals.unchanged.length, fit.length - wasted) > best.fit.length + cost)


def _without_outliers(values: Floats, shown: Floats, stretch: Floats | float, cost: float, stop: Stop) -> Adjusted:
    """`stretch` is the log derivative of `values` by `shown`. An outlier pays for its place and its value."""
    rows, kept = outliers_in(values), ~np.isnan(values)
    if len(rows):
        span = np.nanmax(shown) - np.nanmin(shown)
        cost += len(rows) * math.log(math.e * kept.sum() / len(rows) * span)
        kept[rows] = False
        values, shown = np.where(kept, values, np.nan), np.where(kept, shown, np.nan)
    if isinstance(stretch, np.ndarray):
        cost -= float(stretch[kept].sum())
    return as_it_is(Signal(values, shown=shown, extra=cost), stop)._replace(outliers=rows)


def _is_misshapen(found: Adjusted) -> bool:
    """Whether Gaussian segments leave errors so skewed or heavy in the tails that another scale is worth a search."""
    noise, values = found.fit.noises[0], found.signal.values
    if noise.kind != GAUSSIAN or any(wandering(found.fit)) or not (found.fit.k or len(found.outliers)):
        return False
    if len(found.outliers) > 2:
        return True
    course = course_of(found.signals, found.fit, 0)
    left = (values - course.means()) / np.repeat(course.deviations + 1e-6 * found.signal.unit, np.diff(course.bounds))
    errors = (errors := left[1:] - noise.rho * left[:-1])[~np.isnan(errors)]
    if len(errors) < _LEAST_FOR_SCALE or not errors.std():
        return False
    errors = (errors - errors.mean()) / errors.std()
    # Half of the Jarque-Bera statistic: about what two parameters of shape would save.
    saving = len(errors) * ((errors * errors * errors).mean() ** 2 / 12 + (np.square(errors**2).mean() - 3) ** 2 / 48)
    return bool(saving > math.log(len(errors)))


def _likely_scales(values: Floats) -> Iterator[tuple[str, Floats, Floats]]:
    """The one on which steps from row to row look most Gaussian, if they do more than on the data's own scale."""
    present = values[~np.isnan(values)]
    low, middle, high = present.min(), np.median(present), present.max()
    if (
        len(present) < _LEAST_FOR_SCALE
        or not low < middle < high
        or max(np.mean(present == low), np.mean(present == high)) > 0.05
    ):
        return
    sample = present[:20_000]
    least, best = _roughness(sample, np.zeros(1)) - math.log(2 * _SCALES), None
    scales = [("asinh", middle, 2 * float(np.median(np.abs(present - middle))) or 1.0)]
    for shift in _SHIFTS:
        reach = shift + 1 / len(present) ** 0.5 / 4
        scales += [
            ("logarithmic", low - reach * (middle - low), 1.0),
            ("logarithmic", high + reach * (high - middle), 1.0),
        ]
    for scale in scales:
        if (length := _roughness(*_rescaled(sample, *scale))) < least:
            least, best = length, scale
    if best:
        yield best[0], *_rescaled(values, *best)


def _rescaled(values: Floats, name: str, origin: float, unit: float) -> tuple[Floats, Floats]:
    if name == "asinh":
        return np.arcsinh((values - origin) / unit), -np.log(np.hypot(values - origin, unit))
    logs = np.log(np.abs(values - origin))
    return logs, -logs


def _roughness(values: Floats, stretch: Floats) -> float:
    return len(values) * (math.log(np.diff(values).std() + 1e-300) - float(stretch.mean()))


def outliers_in(values: Floats) -> Ints:
    """One or two values in a row, so far from their neighbours that naming them is shorter than calling them noise."""
    rows = np.flatnonzero(~np.isnan(values))
    if len(present := values[rows]) < 10:
        return rows[:0]
    steps = np.abs(np.diff(present, prepend=present[1]))
    gaps, reach = np.abs(present - _running_median(present)), math.sqrt(2 * math.log(10 * len(rows)))
    # The median step between Gaussian values is 0.954 of their deviation.
    if not len(far := np.flatnonzero(gaps > reach * float(np.median(steps)) / 0.954)):
        return far
    far = far[gaps[far] > reach * recording_step(present) / 0.954]
    nearby = steps[np.clip(far[:, None] + np.arange(-10, 11), 0, len(rows) - 1)]
    return rows[far[gaps[far] > reach * np.median(nearby, axis=1) / 0.954]]


def _running_median(values: Floats) -> Floats:
    """Of five, mirrored at the ends. The least and the greatest of the four neighbours cannot be the median."""
    padded = np.concatenate([values[2:0:-1], values, values[-2:-4:-1]])
    lows, highs = np.minimum(padded[:-1], padded[1:]), np.maximum(padded[:-1], padded[1:])
    one, other = np.maximum(lows[:-3], lows[3:]), np.minimum(highs[:-3], highs[3:])
    return np.clip(values, np.minimum(one, other), np.maximum(one, other))


def decorrelated(adjustments: Sequence[Adjusted]) -> list[Signal] | None:
    """Noise that columns share would count once for each. None if stating their correlations does not pay."""
    columns = [own.signal for own in adjustments]
    joint = [j for j, own in enumerate(adjustments) if own.fit.noises[0].kind == GAUSSIAN]
    n, times = len(columns[0].values), np.arange(len(columns[0].values))
    if not 1 < len(joint) < n / 4:
        return None
    filled = np.array([np.interp(times, times[~np.isnan(columns[j].values)], columns[j].present) for j in joint])
    # Steps from row to row hardly feel the changes.
    steps = np.diff(filled)
    units = np.sqrt((steps**2).mean(axis=1, keepdims=True)) + 1e-300
    limit = 4 * units
    steps = np.clip(steps, -limit, limit) / units
    with np.errstate(invalid="ignore", divide="ignore"):
        spectrum, axes = np.linalg.eigh(np.nan_to_num(np.corrcoef(steps)))
    spectrum = np.maximum(spectrum, 1e-3)
    cost = len(joint) * (len(joint) - 1) / 4 * math.log(n) + n / 2 * float(np.log(spectrum).sum())
    if cost > -math.log(n):
        return None
    # The symmetric root keeps each column as near to itself as it can, whatever their order.
    centres = filled.mean(axis=1, keepdims=True)
    turned = units * ((axes / np.sqrt(spectrum)) @ axes.T @ ((filled - centres) / units))
    for j, values in zip(joint, turned, strict=True):
        own = columns[j]
        columns[j] = replace(own, values=values + 0 * own.values, extra=own.extra + cost / len(joint))
    return columns
