"""Columns that are a sum or mean of others but for rounding, as the scores of a questionnaire's scales are."""

import numpy as np

from dnml.arrays import Floats, Ints

_JUDGED_ROWS = 2_000
_MOST_COLUMNS = 500
_MOST_DECIMALS = 6


def rounded_totals(values: Floats) -> list[int]:
    """Of (rows, columns) values. Parts may be added or taken away, but all count equally."""
    if values.shape[1] > _MOST_COLUMNS:
        return []
    rows = values[~np.isnan(values).any(axis=1)]
    rows = rows[:: 1 + len(rows) // _JUDGED_ROWS]
    if len(rows) < values.shape[1] + 20 or not (units := _units(rows)).any():
        return []
    if not (spreads := rows.std(axis=0)).all():
        return []
    correlations, found = np.corrcoef(rows.T), list[int]()
    left = spreads**2 / np.linalg.inv(correlations + 1e-9 * np.eye(len(units))).diagonal()
    # Rounding leaves a variance of a twelfth of the unit squared. It says nothing of a column that is mostly rounding.
    suspects = np.flatnonzero((left < 4 * units**2 + 1e-8 * spreads**2) & (units > 0) & (spreads**2 > units**2 / 3))
    # A total has more values than its parts.
    variety = np.array([len(np.unique(column)) for column in rows.T])
    for j in sorted(suspects.tolist(), key=lambda j: (-variety[j], -j)):
        others = np.setdiff1d(np.arange(len(units)), [j, *found])
        pools = [others[variety[others] <= variety[others].min() + 2], others] if len(others) > 1 else []
        if any(_is_total(rows, j, pool, np.asarray(correlations), spreads, units) for pool in pools):
            found.append(j)
    return sorted(found)


def _units(rows: Floats) -> Floats:
    """The last decimal place that each column uses, or 0 if it is not rounded."""
    units = np.zeros(rows.shape[1])
    for places in range(_MOST_DECIMALS, -1, -1):
        scaled = rows * 10.0**places
        units[((np.abs(scaled - scaled.round()) < 1e-4) & (np.abs(scaled) < 1e9)).all(axis=0)] = 10.0**-places
    return units


def _is_total(rows: Floats, j: int, pool: Ints, correlations: Floats, spreads: Floats, units: Floats) -> bool:
    among = correlations[np.ix_(pool, pool)] + 1e-9 * np.eye(len(pool))
    weights = np.linalg.solve(among, correlations[pool, j]) / spreads[pool]
    is_part = np.abs(weights) > np.abs(weights).max() / 2
    parts = pool[is_part]
    total = rows[:, parts] @ np.sign(weights[is_part])
    # Measurements may have been rounded after they were added up. Whole numbers are exact.
    slack = float(units[parts][units[parts] < 1].sum())
    fits = (np.ptp(rows[:, j] - total / m) <= 1.001 * (units[j] + slack / m) for m in (1, len(parts)))
    return len(parts) > 1 and any(fits)
