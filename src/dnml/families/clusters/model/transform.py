"""Power transforms that take the skew out of positive columns."""

from dataclasses import dataclass

import numpy as np

from dnml.arrays import Floats
from dnml.records import stored

POWERS = {1.0: "", 0.5: "square root", 0.25: "fourth root", 0.0: "logarithm"}


@stored("power-transform")
@dataclass(frozen=True, eq=False)
class Transform:
    """Column j becomes (x + shifts[j]) ^ powers[j], or its logarithm at power 0. Any further columns stay."""

    powers: Floats
    shifts: Floats
    least: Floats
    """A new value too low to transform is raised to this."""

    @classmethod
    def none_for(cls, columns: Floats) -> "Transform":
        """A column with zeros is shifted by half its least positive value, which keeps units out of it."""
        least = np.where(columns > 0, columns, np.inf).min(axis=1) / 2
        return cls(np.ones(len(columns)), np.where((columns == 0).any(axis=1), least, 0), least)

    def apply(self, columns: Floats) -> Floats:
        result = columns.copy()
        for j in np.flatnonzero(self.powers != 1):
            shifted = np.where(columns[j] + self.shifts[j] <= 0, self.least[j], columns[j] + self.shifts[j])
            result[j] = shifted ** self.powers[j] if self.powers[j] else np.log(shifted)
        return result

    def undo(self, columns: Floats) -> Floats:
        result = columns.copy()
        for j in np.flatnonzero(self.powers != 1):
            shifted = columns[j].clip(0) ** (1 / self.powers[j]) if self.powers[j] else np.exp(columns[j])
            result[j] = shifted - self.shifts[j]
        return result

    def log_jacobians(self, transformed: Floats) -> Floats:
        """For each row."""
        slopes = (np.nan_to_num(self.log_slopes(j, transformed[j])) for j in np.flatnonzero(self.powers != 1).tolist())
        return sum(slopes, np.zeros(transformed.shape[1]))

    def log_slopes(self, j: int, transformed: Floats) -> Floats:
        """ln dy/dx of column j, from y."""
        power = self.powers[j]
        if power == 1:
            return np.zeros_like(transformed)
        return np.log(power) + (1 - 1 / power) * np.log(transformed) if power else -transformed
