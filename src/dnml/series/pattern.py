"""What repeats or drifts steadily in a series: waves and a slope."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.records import stored


@stored("season")
class Season(NamedTuple):
    period: float
    """In rows."""
    harmonics: int

    @property
    def frequencies(self) -> Floats:
        return 2 * np.pi * np.arange(1, self.harmonics + 1) / self.period


@stored("pattern")
@dataclass(frozen=True, eq=False)
class Pattern:
    seasons: Sequence[Season] = ()
    """The strongest first."""
    waves: Floats = field(default_factory=lambda: np.zeros((0, 2)))
    """The weights of the cosine and the sine, for each harmonic of each season."""
    slope: float = 0.0
    middle: float = 0.0
    """The time at which the trend is 0."""
    cost: float = 0.0
    """The nats that state it."""

    def __bool__(self) -> bool:
        return bool(self.seasons or self.slope)

    @property
    def periods(self) -> list[float]:
        return [season.period for season in self.seasons]

    def at(self, times: Ints) -> Floats:
        total = self.slope * (times - self.middle)
        for frequency, (cosine, sine) in zip(frequencies_of(self.seasons), self.waves, strict=True):
            total += np.hypot(cosine, sine) * np.cos(frequency * times - np.arctan2(sine, cosine))
        return total


def frequencies_of(seasons: Sequence[Season]) -> Floats:
    return np.concatenate([np.zeros(0), *(season.frequencies for season in seasons)])
