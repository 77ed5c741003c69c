"""Fitted latent classes over named items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dnml.arrays import Floats
from dnml.families.classes.model.kinds import TraitModel
from dnml.io.tables.choosing import matching_columns
from dnml.io.tables.columns import Column
from dnml.io.tables.recoding import recoded
from dnml.io.tables.table import Table
from dnml.mixture.fitted import Encoded, Memberships, TableMixture, named_answers
from dnml.mixture.model.categorical.data import to_cells
from dnml.mixture.model.categorical.model import ClassModel
from dnml.records import stored
from dnml.report.assignment import Assignment
from dnml.report.summary import Noun


@stored("classes")
@dataclass(frozen=True, eq=False)
class FittedClasses(TableMixture):
    components: ClassModel | TraitModel
    keys: Sequence[Sequence[str]]
    names: Sequence[Sequence[str]]
    """Of each item's categories."""
    noun = Noun("class", "classes")

    def encode(self, table: Table) -> Encoded:
        answers, notes = recoded(matching_columns(table, self.columns), self.keys, self.names, table.rows)
        return Encoded(answers, answers.max(axis=0) >= 0, notes)

    def memberships(self, encoded: Encoded) -> Memberships:
        found = super().memberships(encoded)
        if isinstance(self.components, ClassModel):
            return found
        _, means, covariances = self.components.posterior(to_cells(encoded.values, self.components.graded.bounds))
        return found._replace(traits=(means, covariances))

    def assignment(self, encoded: Encoded, memberships: Memberships, ids: Column | None) -> Assignment:
        assignment = super().assignment(encoded, memberships, ids)
        if not memberships.traits:
            return assignment
        (means, covariances), scores = memberships.traits, dict[str, Floats]()
        for t, own in enumerate(means.T):
            scores |= {f"trait_{t}": own, f"error_{t}": np.sqrt(covariances[:, t, t].clip(0))}
        scores = {name: np.where(encoded.usable, values.round(6), np.nan) for name, values in scores.items()}
        return replace(assignment, values={**assignment.values, **scores})

    def decode(self, values: np.ndarray) -> np.ndarray:
        are_whole = all(name.lstrip("-").isdecimal() for names in self.names for name in names)
        return named_answers(values, self.names).astype(np.int64 if are_whole else object)
