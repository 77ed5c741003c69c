"""Whether changes describe a series more briefly than lags and a trend do."""

import math
from dataclasses import replace

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.families.order.model.baseline import Baseline, Stack
from dnml.registry import part_of


def briefer_shifts(stack: Stack, baseline: Baseline) -> tuple[Ints, float] | None:
    """Their positions, and the nats that they save. Both sides are coded with lags, on the same rows."""
    values = replace(baseline, pattern=replace(baseline.pattern, slope=0.0)).removed(stack)
    centre, unit = np.nanmean(values), np.nanstd(values)
    if unit < 1e-6 * np.nanstd(stack.values):
        return None
    values = (values - centre) / unit
    present = values[~np.isnan(values)]
    if not (_strays(present) or _strays(np.abs(present))):
        return None
    shifts = part_of("changes", "analysis").shifts_in(values)
    if not len(shifts.positions):
        return None
    own = stack.lagged((baseline.removed(stack) - centre) / unit)
    before = own.length() + bool(baseline.pattern.slope) * math.log(len(present)) / 2
    # What `changes` left out as an outlier stays in, since the lags must code it too.
    rest, scales = np.where(np.isnan(shifts.means), values, values - shifts.means), np.fmax(shifts.deviations, 1e-3)
    scaled = stack.lagged(rest / scales).length() + np.log(scales[own.rows]).sum()
    after = min(stack.lagged(rest).length(), scaled + len(shifts.positions) * math.log(len(present)) / 2) + shifts.cost
    return (shifts.positions, float(before - after)) if after < before else None


def _strays(values: Floats) -> bool:
    """Whether one shift of level would pay for its place even among independent values. If not, no search is made."""
    n, before = len(values), np.arange(1, len(values))
    savings = np.cumsum(values - values.mean())[:-1] ** 2 * n / (2 * before * (n - before))
    return bool(savings.max() > math.log(2 * n) * values.var())
