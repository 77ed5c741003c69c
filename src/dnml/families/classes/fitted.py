"""Fitted latent classes over named items."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dnml.io.tables.choosing import matching_columns
from dnml.io.tables.recoding import recoded
from dnml.io.tables.table import Table
from dnml.mixture.fitted import Encoded, TableMixture, named_answers
from dnml.mixture.model.categorical.model import ClassModel
from dnml.records import stored
from dnml.report.summary import Noun


@stored("classes")
@dataclass(frozen=True, eq=False)
class FittedClasses(TableMixture):
    components: ClassModel
    keys: Sequence[Sequence[str]]
    names: Sequence[Sequence[str]]
    """Of each item's categories."""
    noun = Noun("class", "classes")

    def encode(self, table: Table) -> Encoded:
        answers, notes = recoded(matching_columns(table, self.columns), self.keys, self.names, table.rows)
        return Encoded(answers, answers.max(axis=0) >= 0, notes)

    def decode(self, values: np.ndarray) -> np.ndarray:
        are_whole = all(name.lstrip("-").isdecimal() for names in self.names for name in names)
        return named_answers(values, self.names).astype(np.int64 if are_whole else object)
