"""How often the choice, and each group, comes back on resampled data."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats, Ints
from dnml.records import stored


@stored("resampling")
@dataclass(frozen=True)
class Resampling:
    resamples: int
    shares: Mapping[int, float]
    """Of the resamples that chose each size."""
    stability: Sequence[float] = ()
    """For each group, largest first: its mean Jaccard index with the closest group of a resample (Hennig 2007)."""


def four_fifths(rows: int, rng: Generator) -> Ints:
    """The rows of a resample, in order."""
    return np.sort(rng.permutation(rows)[rows // 5 :])


def summarise(chosen: Sequence[int], overlaps: Sequence[Floats | None]) -> Resampling:
    shares = {k: count / len(chosen) for k, count in sorted(Counter(chosen).items())}
    closest = [_closest_groups(table) for table in overlaps if table is not None]
    return Resampling(len(chosen), shares, np.mean(closest, axis=0).tolist() if closest else ())


def _closest_groups(shared: Floats) -> Floats:
    """For each row of a table of shared members, its largest Jaccard index with a column."""
    return (shared / np.maximum(shared.sum(axis=1)[:, None] + shared.sum(axis=0) - shared, 1e-300)).max(axis=1)
