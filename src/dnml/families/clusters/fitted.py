"""Fitted clusters over named columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dnml.arrays import Floats
from dnml.errors import InputError
from dnml.families.clusters.model.extended_model import ExtendedModel
from dnml.io.tables.choosing import matching_columns
from dnml.io.tables.columns import Column
from dnml.io.tables.recoding import recoded
from dnml.io.tables.table import Table
from dnml.mixture.fitted import Encoded, TableMixture, named_answers
from dnml.mixture.model.gaussian.model import GaussianModel
from dnml.mixture.model.gaussian.transform import Transform
from dnml.records import stored
from dnml.report.summary import Noun


@stored("clusters")
@dataclass(frozen=True, eq=False)
class FittedClusters(TableMixture):
    """`columns` lists the measurements, then any categories, then any counts."""

    components: GaussianModel | ExtendedModel
    covariance: str
    transform: Transform | None = None
    keys: Sequence[Sequence[str]] = ()
    names: Sequence[Sequence[str]] = ()
    """Of each categorical column's values."""
    noun = Noun("cluster", "clusters")

    @property
    def gaussian(self) -> GaussianModel:
        return self.components.gaussian if isinstance(self.components, ExtendedModel) else self.components

    @property
    def means(self) -> Floats:
        """In the data's units. For a transformed column, that makes it the median."""
        return self.transform.undo(self.gaussian.means.T).T if self.transform else self.gaussian.means

    def encode(self, table: Table) -> Encoded:
        columns, m, c = matching_columns(table, self.columns), len(self.gaussian.center), len(self.keys)
        values, slopes = table.measurements(columns[:m]), np.zeros(table.rows)
        notes: list[str] = []
        if self.transform:
            values = self.transform.apply(values)
            slopes += sum(np.nan_to_num(self.transform.log_slopes(j, row)) for j, row in enumerate(values))
        if len(columns) > m:
            answers, notes = recoded(columns[m : m + c], self.keys, self.names, table.rows)
            values = np.vstack([values, np.where(answers < 0, np.nan, answers), counts_of(table, columns[m + c :])])
        return Encoded(values, np.asarray(~np.isnan(values).all(axis=0)), notes, slopes)

    def decode(self, values: np.ndarray) -> np.ndarray:
        m, c = len(self.gaussian.center), len(self.keys)
        if self.transform:
            values[:m] = self.transform.undo(values[:m])
        return np.vstack([values[:m], named_answers(values[m : m + c], self.names), values[m + c :]]) if c else values


def counts_of(table: Table, columns: Sequence[Column]) -> Floats:
    values = table.measurements(columns)
    for j, row in np.argwhere((values < 0) | (values % 1 > 0))[:1]:
        raise InputError(
            f"Column {columns[j].name!r} has {values[j, row]:g} in row {row + 1:,}, which is not a count. "
            "Correct it, or treat the column as a measurement."
        )
    return values
