"""A corpus as the kernels take it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from dnml.arrays import Codes, Floats, Ints, Singles


@dataclass(frozen=True, eq=False)
class Counts:
    """Documents by words, as compressed rows. A cell is a nonzero count."""

    starts: Ints
    words: Codes
    values: Singles
    vocabulary: int

    @property
    def documents(self) -> int:
        return len(self.starts) - 1

    @property
    def cells(self) -> tuple[Ints, Codes, Singles]:
        return self.starts, self.words, self.values

    @cached_property
    def lengths(self) -> Floats:
        return np.diff(np.concatenate([[0], np.cumsum(self.values, dtype=float)])[self.starts])

    @cached_property
    def frequencies(self) -> Floats:
        return np.bincount(self.words, self.values, self.vocabulary).astype(float)

    @cached_property
    def tokens(self) -> float:
        return float(self.lengths.sum())

    @cached_property
    def transposed(self) -> "Counts":
        return prepare(self.matrix().T)

    def matrix(self, values: Singles | None = None) -> Any:
        """As a SciPy array, with other values in the same cells if given."""
        starts = self.starts.astype(np.int32) if len(self.words) < 2**31 else self.starts
        cells = self.values if values is None else values
        return sparse.csr_array((cells, self.words, starts), shape=(self.documents, self.vocabulary))


def prepare(matrix: Any) -> Counts:
    rows = sparse.csr_array(matrix, dtype=np.float32, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return Counts(rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data, rows.shape[1])
