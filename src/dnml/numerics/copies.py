"""Columns that add nothing: copies in other units, and exact combinations."""

import numpy as np

from dnml.arrays import Floats

_LEFT_OVER = 1e-10


def copies(standardised: Floats) -> dict[int, int]:
    """Each later copy among these (columns, rows), with the first column that it repeats."""
    n = standardised.shape[1]
    # Copies have one projection on any direction, so sorting finds them without comparing all pairs.
    marks = np.abs(standardised @ np.random.default_rng(0).normal(size=n)) / np.sqrt(n)
    order, found = np.argsort(marks), {}
    ends = np.flatnonzero(np.diff(marks[order], prepend=-np.inf, append=np.inf) > 1e-5)
    for start, end in zip(ends[:-1][np.diff(ends) > 1], ends[1:][np.diff(ends) > 1], strict=True):
        distinct: list[int] = []
        for j in sorted(order[start:end].tolist()):
            same = np.flatnonzero(np.abs(standardised[distinct] @ standardised[j]) > n * (1 - 1e-11))
            if len(same):
                found[j] = distinct[same[0]]
            else:
                distinct.append(j)
    return dict(sorted(found.items()))


def combinations(correlations: Floats) -> dict[int, Floats]:
    """Each column that earlier ones determine exactly, with its weights on all the standardised columns."""
    from scipy.linalg import lapack, solve_triangular

    factor, failed = lapack.dpotrf(correlations, lower=True)
    if not failed and factor.diagonal().min(initial=1) ** 2 > _LEFT_OVER:
        return {}
    loads, kept, derived = np.zeros_like(correlations), list[int](), []
    for j, own in enumerate(loads):
        left = correlations[j, j:] - loads[j:, : len(kept)] @ own[: len(kept)]
        if left[0] > _LEFT_OVER:
            loads[j:, len(kept)] = left / np.sqrt(left[0])
            kept.append(j)
        else:
            derived.append(j)
    weights = np.zeros((len(derived), len(loads)))
    weights[:, kept] = solve_triangular(loads[kept, : len(kept)].T, loads[derived, : len(kept)].T).T
    return dict(zip(derived, weights, strict=True))
