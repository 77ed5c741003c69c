"""A factorisation over named columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.errors import InputError
from dnml.families.rank.questionnaire import Scales, in_numbers
from dnml.io.matrices.matrix import Matrix, matching_matrix, matrix_for_model, read_numbers
from dnml.io.reading import Reading
from dnml.io.tables.table import Table
from dnml.records import stored
from dnml.report.assignment import Assignment
from dnml.report.exhibits import Exhibit
from dnml.search.outcome import Outcome

SPECTRAL_REACH = 8.0


@stored("rank")
@dataclass(frozen=True, eq=False)
class FittedRank:
    model: str
    columns: Sequence[str]
    used: Ints
    """The columns that `factors` describes. The others are rebuilt as `resting`."""
    resting: Floats
    factors: Any
    """It has `patterns`, `scores` and `rebuild`."""
    second: "FittedRank | None" = None
    """The other view, for CCA."""
    scales: Scales | None = None
    """The numbers that stand for worded ratings."""

    @property
    def patterns(self) -> Floats:
        return self.widened(self.factors.patterns, 0.0)

    def widened(self, values: Floats, rest: float | Floats) -> Floats:
        """From the used columns to all."""
        if self.model == "tensor":
            return values
        wide = np.empty((*values.shape[:-1], len(self.columns)))
        wide[:] = rest
        wide[..., self.used] = values
        return wide

    def scores(self, matrix: Matrix) -> Floats:
        shape = (len(self.columns),) if self.model != "tensor" else tuple(m.shape[1] for m in self.factors.modes)
        if matrix.values.shape[1:] != shape:
            raise InputError(
                f"The model takes samples of shape {shape}, and {matrix.name} has {matrix.values.shape[1:]}."
            )
        check_values(matrix, self.model)
        values = matrix.dense().values if self.model in ("cca", "convolutive") else matrix.values
        return self.factors.scores(values if len(self.used) == len(self.columns) else values[:, self.used])

    def rebuild(self, scores: Floats) -> Floats:
        return self.widened(self.factors.rebuild(scores), self.resting)

    def assign(self, file: Path, reading: Reading, id_name: str | None) -> Assignment:
        if self.scales and isinstance(table := read_numbers(file, reading), Table):
            table = in_numbers(table, self.scales)
            return self.assignment(matching_matrix(table, self.columns, id_name)).noting(table.remarks)
        matrix, remarks = matrix_for_model(file, reading, self.columns, id_name)
        return self.assignment(matrix).noting(remarks)

    def assignment(self, matrix: Matrix) -> Assignment:
        values = {f"factor_{r}": scores for r, scores in enumerate(self.scores(matrix).T)}
        return Assignment.of(matrix.values.shape[0], matrix.ids, values)


@dataclass(frozen=True)
class Finding:
    """What one model's analysis hands to the driver."""

    outcome: Outcome[Any]
    fitted: FittedRank
    qualifier: str
    methods: str
    references: Sequence[str]
    exhibits: Sequence[Exhibit]
    notes: Sequence[str] = ()
    keys: Mapping[str, Any] = field(default_factory=dict)
    reach: float = SPECTRAL_REACH
    score_turn: Floats | None = None
    """If the exhibits show other factors than those of the scores."""


def fitted_to(matrix: Matrix, model: str, used: Ints, factors: Any) -> FittedRank:
    resting = np.zeros(len(matrix.columns))
    if len(unused := np.setdiff1d(np.arange(len(resting)), used)):
        rest = matrix.values[:, unused]
        if isinstance(rest, np.ndarray):
            resting[unused] = np.nansum(rest, axis=0) / np.maximum(np.isfinite(rest).sum(axis=0), 1)
        else:
            resting[unused] = rest.mean(axis=0)
    return FittedRank(model, list(matrix.columns), used, resting, factors)


def check_values(matrix: Matrix, model: str) -> None:
    values = matrix.stored
    if model in ("nmf", "convolutive"):
        matrix.refuse(values < 0, "Negative values in data passed to NMF", "Shift or clip them, or use --model pca.")
    if model == "boolean":
        faulty = (values != 0) & (values != 1) & ~np.isnan(values)
        matrix.refuse(faulty, "Boolean factorisation takes only 0 and 1", "Recode it, or use --model nmf.")
