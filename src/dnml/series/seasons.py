"""The search for seasons and a trend: the periodogram proposes, and a two-part code decides. Our extension."""

import math
from collections.abc import Iterator, Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np
from scipy.fft import next_fast_len, rfft

from dnml.arrays import Floats, Ints
from dnml.errors import InputError
from dnml.series.pattern import Pattern, Season, frequencies_of
from dnml.series.regression import Lagged

CALENDAR = (4, 5, 7, 12, 24, 48, 52, 96, 144, 168, 288, 336, 365, 1440, 8760)
"""The rows in a day, a week or a year, at the usual rates of recording. They share half of the code for periods."""
_TRUE_YEARS = (52.18, 365.25, 8766)
_MOST_HARMONICS, _MOST_SEASONS, _PROPOSALS = 26, 3, 2
_TREND_COST = 6.0
"""The least that a slope must save. A random walk mimics one, and saves this much in a few cases of a hundred."""
_EXACT = 1e-8
"""Lags that leave less than this share of the variance need no help."""
_SEARCHED_ROWS = 20_000
"""Of a longer series, the last rows choose the seasons, and all rows estimate them."""


class _Choice(NamedTuple):
    length: float
    cost: float
    seasons: tuple[Season, ...]
    has_trend: bool


def checked_period(period: object, rows: int) -> float | None:
    """As the user gave it: None to choose, and 0 for no season."""
    if period is None:
        return None
    if not isinstance(period, Real) or not (period in (0, 1) or 2 <= float(period) < math.inf):
        raise InputError(f"The season (--season) must be a period of at least 2 rows, or 0 for none; got {period!r}.")
    if 2 * float(period) > rows:
        raise InputError(
            f"A season of {float(period):g} rows needs two full cycles, and the series has {rows:,} rows. "
            "Use more data, or leave --season out."
        )
    return 0 if period == 1 else _plain(float(period))


def find_pattern(
    values: Floats, times: Ints, period: float | None = None, trend: bool | None = None, calendar_only: bool = False
) -> Pattern:
    """`values` are of about unit size. A `period` or `trend` of None is chosen, and a period of 0 is no season."""
    rows = max(_SEARCHED_ROWS, int(3 * (period or 0)))
    last = len(values) - int(np.isnan(values[::-1]).argmin())
    tail = slice(max(0, last - rows), last)
    own, when, trends = values[tail], times[tail], (False, True) if trend is None else (trend,)
    proposed = (
        [Season(period, _MOST_HARMONICS)] if period else [] if period == 0 else _proposals(own, when, calendar_only)
    )
    if not proposed and (calendar_only or trend is False):
        return Pattern()
    lagged = Lagged(own, when)
    best = min(_choices(lagged, _Choice(0, 0, (), False), None, trends))
    if best.length < len(lagged.rows) / 2 * math.log(_EXACT) and not (period or trend or calendar_only):
        return Pattern()
    while proposed:
        choices = [choice for each in proposed for choice in _choices(lagged, best, each, trends)]
        if not choices or (min(choices).length >= best.length and not period):
            break
        best = min(choices)
        if period or len(best.seasons) == _MOST_SEASONS:
            break
        proposed = _proposals(own - lagged.pattern(best.seasons, False, 0).at(when), when, calendar_only)
    # A free frequency runs only as a rival. If it wins, the series has a cycle, which is left to the lags.
    seasons = [own for own in best.seasons if period or own.period % 1 == 0 or own.period in _TRUE_YEARS]
    if not seasons and not best.has_trend:
        return Pattern()
    whole = lagged if tail.start == 0 else Lagged(values, times)
    pattern = whole.pattern(seasons, best.has_trend, best.cost)
    if len(seasons) < 2:
        return pattern
    ends = np.cumsum([season.harmonics for season in seasons])
    powers = [-float((waves**2).sum()) for waves in np.split(pattern.waves, ends[:-1])]
    return whole.pattern([seasons[j] for j in np.argsort(powers)], best.has_trend, best.cost)


def _choices(lagged: Lagged, before: _Choice, proposed: Season | None, trends: Sequence[bool]) -> Iterator[_Choice]:
    """With each number of harmonics of one more season, up to those proposed; or with no more."""
    period, most = proposed or (0, 0)
    n, taken = len(lagged.rows), frequencies_of(before.seasons)
    most = max(1, min(most, int(period / 2), n // 6)) if period else 0
    if most and len(taken):
        # Two waves that the series is too short to tell apart would cancel each other.
        gaps = np.abs(Season(period, most).frequencies[:, None] - taken).min(axis=1)
        most = int(np.append(gaps * np.ptp(lagged.times) < np.pi, True).argmax())
    products = lagged.products([*before.seasons, Season(period or 1, most)])
    price = float(_period_costs(np.array([period]), n)[0]) if period else 0.0
    for harmonics in range(bool(period), most + 1):
        seasons, cost = before.seasons, before.cost
        if harmonics:
            # At two rows to a wave, the sine is always 0.
            weights = 2 * harmonics - (2 * harmonics == period)
            seasons = (*seasons, Season(period, harmonics))
            cost += price + weights * math.log(n) / 2
        for has_trend in trends:
            length = lagged.shortest(products, len(taken) + harmonics, has_trend)[0]
            length += has_trend * max(_TREND_COST, math.log(n) / 2)
            yield _Choice(length + cost, cost, seasons, has_trend)


def _period_costs(periods: Floats, n: int) -> Floats:
    """A period outside the calendar is a whole number or, at a higher price, a frequency to within n ** -1.5."""
    costs = np.where(periods % 1 == 0, np.log(8 * periods * (periods - 1)), math.log(8) + 1.5 * math.log(n))
    costs[(periods[:, None] == _TRUE_YEARS).any(axis=1)] = math.log(32 * len(_TRUE_YEARS))
    costs[(periods[:, None] == CALENDAR).any(axis=1)] = math.log(2 * len(CALENDAR))
    return costs


def _proposals(values: Floats, times: Ints, calendar_only: bool) -> list[Season]:
    """The periods whose harmonics stand highest above the periodogram, once one lag has flattened it."""
    before, after, when = values[:-1], values[1:], times[1:]
    if not (is_pair := ~np.isnan(before + after)).all():
        before, after, when = before[is_pair], after[is_pair], when[is_pair]
    if (n := len(when)) < 12:
        return []
    before, after, when = before - before.mean(), after - after.mean(), when - when.min()
    errors = after - max(before @ after, 0) / (before @ before + 1e-300) * before
    span = int(times.max() - times.min()) + 1
    size = next_fast_len((4 if calendar_only else 8) * span, real=True)
    power = np.abs(rfft(np.bincount(when, errors), size)) ** 2
    # Over noise, the ratio is a standard exponential. It is also what a wave would save, in nats.
    savings = power * math.log(2) / (np.median(power[::4]) + 1e-12 * n)
    if savings.max() < math.log(n):
        return []
    periods = np.array([*CALENDAR, *_TRUE_YEARS])
    if not calendar_only:
        peak = int(savings[(first := 4 * size // span) : -1].argmax()) + first
        left, top, right = power[peak - 1 : peak + 2]
        exact = size / (peak + np.clip((right - left) / (2 * max(2 * top - left - right, 1e-300)), -0.5, 0.5))
        periods = np.union1d(np.arange(2, span // 3 + 1), [*periods, float(f"{exact:.6g}")])
    if not len(periods := periods[np.where(periods < 48, 3, 2) * periods <= span]):
        return []
    places = np.rint(size * np.arange(1, _MOST_HARMONICS + 1) / periods[:, None]).astype(np.int64)
    gains = np.where(places <= (size + 1) // 2, savings[np.minimum(places, size // 2)], 0) - math.log(n)
    gains, costs = np.cumsum(gains, axis=1), _period_costs(periods, n)
    gains, harmonics = gains.max(axis=1), np.minimum(gains.argmax(axis=1) + 3, _MOST_HARMONICS)
    # A strong season's multiples and neighbours all look alike here, so the cheap periods get places of their own.
    is_cheap = costs <= math.log(32 * len(_TRUE_YEARS))
    order = np.argsort(costs - gains)[: np.count_nonzero(gains > costs - 3)].tolist()
    chosen = [*order[:_PROPOSALS], *[j for j in order if is_cheap[j]][:_PROPOSALS]]
    chosen += [j for j in order if is_cheap[j] and any(periods[i] % periods[j] == 0 for i in chosen)]
    if not calendar_only:
        chosen += [j for j in order if abs(periods[j] - exact) < 1][:_PROPOSALS]
    return [Season(_plain(float(periods[j])), int(harmonics[j])) for j in sorted(set(chosen))]


def _plain(period: float) -> float:
    return int(period) if period % 1 == 0 else period
