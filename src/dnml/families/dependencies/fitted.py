"""A Gaussian graphical model over named columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.families.dependencies.model.blanks import completed
from dnml.io.matrices.matrix import Matrix, matrix_for_model
from dnml.io.reading import Reading
from dnml.records import stored
from dnml.report.assignment import Assignment


@stored("dependencies")
@dataclass(frozen=True, eq=False)
class FittedGraph:
    columns: Sequence[str]
    used: Ints
    mean: Floats
    deviations: Floats
    """Like `mean`, of all columns. A constant one has 1."""
    precision: Floats
    """Of the used columns, standardised."""

    def widened(self, square: Floats) -> Floats:
        """A column that was set aside stands alone."""
        wide = np.eye(len(self.columns))
        wide[np.ix_(self.used, self.used)] = square
        return wide

    def partial_correlations(self) -> Floats:
        roots = np.sqrt(self.precision.diagonal())
        return self.widened(2 * np.eye(len(roots)) - self.precision / roots / roots[:, None])

    def edges(self) -> list[tuple[int, int, float]]:
        """With their partial correlations, strongest first."""
        partial = self.partial_correlations()
        pairs = zip(*(ends.tolist() for ends in np.nonzero(np.triu(partial, 1))), strict=True)
        return sorted(((i, j, float(partial[i, j])) for i, j in pairs), key=lambda edge: -round(abs(edge[2]), 9))

    def log_densities(self, matrix: Matrix) -> Floats:
        rows = ((matrix.dense().values - self.mean) / self.deviations)[:, self.used]
        return completed(rows, self.precision).log_densities - ~np.isnan(rows) @ np.log(self.deviations[self.used])

    def assign(self, file: Path, reading: Reading, id_name: str | None) -> Assignment:
        matrix, remarks = matrix_for_model(file, reading, self.columns, id_name)
        return self.assignment(matrix).noting(remarks)

    def assignment(self, matrix: Matrix) -> Assignment:
        return Assignment.of(matrix.values.shape[0], matrix.ids, {"code_length": -self.log_densities(matrix)})
