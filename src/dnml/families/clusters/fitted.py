"""Fitted clusters over named columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dnml.arrays import Flags, Floats, Ints
from dnml.errors import InputError, counted, listing
from dnml.families.clusters.model.batches import Adjustment, best_shift, shifted
from dnml.families.clusters.model.censoring import Censored
from dnml.families.clusters.model.extended_model import ExtendedModel
from dnml.families.clusters.model.factors import FactorModel
from dnml.families.clusters.model.grouped import GroupedModel
from dnml.families.clusters.model.profiles import GroupMoments
from dnml.families.clusters.model.transform import Transform
from dnml.io.tables.censored import CensoredColumn, with_limits
from dnml.io.tables.choosing import matching_columns
from dnml.io.tables.columns import Column
from dnml.io.tables.recoding import recoded
from dnml.io.tables.table import Table
from dnml.mixture.fitted import Encoded, TableMixture, named_answers
from dnml.mixture.model.gaussian.model import GaussianModel
from dnml.mixture.model.posterior import chunks, posterior
from dnml.numerics.stop import never_stop
from dnml.records import stored
from dnml.report.assignment import Assignment
from dnml.report.summary import Noun

_RARE = 3.72
"""One Gaussian row in 10,000 lies beyond it."""


@stored("clusters")
@dataclass(frozen=True, eq=False)
class FittedClusters(TableMixture):
    """`columns` lists the measurements, then any categories, then any counts."""

    components: GaussianModel | ExtendedModel | FactorModel | GroupedModel
    covariance: str
    transform: Transform | None = None
    keys: Sequence[Sequence[str]] = ()
    names: Sequence[Sequence[str]] = ()
    """Of each categorical column's values."""
    moments: GroupMoments | None = None
    """In the data's units, where the components' own parameters do not describe the groups."""
    adjustment: Adjustment | None = None
    spreads: Floats | None = None
    """Each measurement's standard deviation, negated if it had values of 0 or less. It bounds censored values."""
    most_typical: float = _RARE
    """The highest `unusualness` of a typical row."""

    noun = Noun("cluster", "clusters")

    @property
    def parts(self) -> Any:
        return self.components.parts if isinstance(self.components, GroupedModel) else self.components

    @property
    def measured(self) -> int:
        return int(self.parts.means.shape[1])

    @property
    def profile(self) -> GroupMoments:
        """Without `moments`, a transformed column has its median, and the covariances of its transform."""
        if self.moments:
            return self.moments
        own = getattr(self.parts, "gaussian", self.parts)
        means = self.transform.undo(own.means.T).T if self.transform else own.means
        return GroupMoments(means, own.deviations**2 if own.is_diagonal else own.covariances)

    def encode(self, table: Table) -> Encoded:
        table = with_limits(table)
        columns, m, c = matching_columns(table, self.columns), self.measured, len(self.keys)
        values, notes = table.measurements(columns[:m]), list[str]()
        if len(columns) > m:
            answers, notes = recoded(columns[m : m + c], self.keys, self.names, table.rows)
            values = np.vstack([values, np.where(answers < 0, np.nan, answers), counts_of(table, columns[m + c :])])
        shifts, batches = self._shifts(table, values, notes)

        def treated(own: Floats, rows: Any) -> tuple[Floats, Floats | float]:
            own = self.transform.apply(own) if self.transform else own
            jacobians = self.transform.log_jacobians(own) if self.transform else 0.0
            return shifted(own, shifts, batches[rows]) if self.adjustment else own, jacobians

        def log_density(own: Floats, rows: Ints) -> Floats:
            own, jacobians = treated(own, rows)
            return posterior(self.parts.log_joint(own))[1] + jacobians

        entropies: Floats | float = 0.0
        if censored := censored_cells(columns[:m], values[:m], self.spreads):
            values, entropies = censored.completed(values, log_density, None)
        values, jacobians = treated(values, slice(None))
        return Encoded(values, np.asarray(~np.isnan(values).all(axis=0)), notes, jacobians + entropies)

    def decode(self, values: np.ndarray) -> np.ndarray:
        m, c = self.measured, len(self.keys)
        values = self.transform.undo(values) if self.transform else values
        return np.vstack([values[:m], named_answers(values[m : m + c], self.names), values[m + c :]]) if c else values

    def assign_table(self, table: Table, ids: Column | None) -> Assignment:
        encoded = self.encode(table)
        assignment, atypical = self.assignment(encoded, self.memberships(encoded), ids), self.atypical(encoded)
        note = (
            f"{counted(int(atypical.sum()), 'row')} of {table.rows:,} lie{'s' * int(atypical.sum() == 1)} far from "
            "every cluster, and so their labels mean little. Check their units; the column atypical marks them."
        )
        return replace(assignment, atypical=atypical).noting([note] * bool(atypical.any()))

    def atypical(self, encoded: Encoded) -> Flags:
        return self.unusualness(encoded.values) > self.most_typical

    def unusualness(self, values: Floats) -> Floats:
        """Each row's distance from its component, as a standard normal deviate (Wilson and Hilferty 1931)."""
        parts, found = getattr(self.parts, "gaussian", self.parts), np.empty(values.shape[1])
        for part in chunks(len(found), len(parts.shares) + self.measured, never_stop()):
            own = values[: self.measured, part]
            nearest = (joint := parts.log_joint(own)).argmax(axis=1)
            # The same cells at the component's mean have the peak density, whichever are blank.
            peaks = parts.log_joint(np.where(np.isnan(own), np.nan, parts.means[nearest].T))
            squares = 2 * (peaks - joint)[np.arange(len(nearest)), nearest].clip(0)
            cells = np.maximum(np.count_nonzero(~np.isnan(own), axis=0), 1)
            found[part] = (np.cbrt(squares / cells) - 1 + 2 / (9 * cells)) / np.sqrt(2 / (9 * cells))
        return np.nan_to_num(found, nan=np.inf)

    def calibrated(self, values: Floats) -> "FittedClusters":
        """Real rows have longer tails than the model, so all but a thousandth of those fitted count as typical."""
        usual = float(np.quantile(self.unusualness(values[:, :: 1 + values.shape[1] // 20_000]), 0.999))
        return replace(self, most_typical=max(_RARE, usual))

    def _shifts(self, table: Table, values: Floats, notes: list[str]) -> tuple[Floats, Ints]:
        """A new batch gets the shift that suits its own rows."""
        if not (known := self.adjustment):
            return np.zeros((0, 0)), np.zeros(0, np.int64)
        codes, keys, names = matching_columns(table, [known.column])[0].categories
        values, shifts = (
            self.transform.apply(values) if self.transform else values,
            dict(zip(known.keys, known.shifts, strict=True)),
        )
        if new := [code for code, key in enumerate(keys) if key not in shifts]:
            notes.append(
                f"The shift of a new {known.column} comes from its own rows: {listing(names[c] for c in new)}."
            )
        for code in new:
            shifts[keys[code]] = best_shift(self.parts, values[:, codes == code], np.ones(np.sum(codes == code)))
        return np.array([*(shifts[key] for key in keys), np.zeros(self.measured)]), codes.astype(np.int64)


def censored_cells(columns: Sequence[Column], values: Floats, spreads: Floats | None) -> Censored | None:
    """`values` are those of the columns' cells."""
    if not any(isinstance(column, CensoredColumn) and column.sides.any() for column in columns):
        return None
    sides = np.array([getattr(column, "sides", np.zeros(values.shape[1])) for column in columns])
    spreads = spreads_of(values) if spreads is None else spreads
    return Censored(values, sides, np.abs(spreads), spreads > 0)


def spreads_of(values: Floats) -> Floats:
    size = np.fmax(np.fmax.reduce(np.abs(values), axis=1), 1e-300)
    return (np.nanstd(values / size[:, None], axis=1) + 1e-6) * size * np.where((values <= 0).any(axis=1), -1, 1)


def counts_of(table: Table, columns: Sequence[Column]) -> Floats:
    values = table.measurements(columns)
    for j, row in np.argwhere((values < 0) | (values % 1 > 0))[:1]:
        raise InputError(
            f"Column {columns[j].name!r} has {values[j, row]:g} in row {row + 1:,}, which is not a count. "
            "Correct it, or treat the column as a measurement."
        )
    return values
