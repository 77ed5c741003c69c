"""Fitted non-negative parts, and how much of each a new row holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from dnml.arrays import Floats, Ints
from dnml.families.rank.model.cells import leading
from dnml.numerics.kernel import kernel
from dnml.records import stored


@stored("rank-parts")
@dataclass(frozen=True, eq=False)
class FittedParts:
    modes: Sequence[Floats]
    """(k, size) for every mode but the first, which holds the samples."""
    offset: Floats
    """The background, over a sample's cells."""
    is_counts: bool

    @property
    def patterns(self) -> Floats:
        """(k, a sample's cells)"""
        return leading([*self.modes, self.offset]) if len(self.modes[0]) else np.zeros((0, len(self.offset)))

    def scores(self, values: Any) -> Floats:
        values, patterns = values.reshape(values.shape[0], -1), self.patterns
        blanks = np.zeros((values.shape[0], 0), bool) if sparse.issparse(values) else np.isnan(values)
        values = values if sparse.issparse(values) else np.where(blanks, 0, values)
        scores = np.zeros((values.shape[0], len(patterns)))
        if self.is_counts:
            exposure = np.tile(patterns.sum(axis=1), (len(scores), 1)) - (blanks @ patterns.T if blanks.any() else 0)
            rows, by_cell = sparse.csr_array(values), np.ascontiguousarray(patterns.T)
            places = rows.indptr.astype(np.int64), rows.indices.astype(np.int64)
            _fit_counts(*places, rows.data, by_cell, self.offset.copy(), np.maximum(exposure, 1e-300), scores)
            return scores
        gram, products = patterns @ patterns.T, np.ascontiguousarray(values @ patterns.T - patterns @ self.offset)
        _fit_squares(gram, products, scores)
        for i in np.flatnonzero(blanks.any(axis=1)):
            seen = patterns * ~blanks[i]
            _fit_squares(seen @ seen.T, (seen @ (values[i] - self.offset))[None], scores[i : i + 1])
        return scores

    def rebuild(self, scores: Floats) -> Floats:
        return (scores @ self.patterns + self.offset).reshape(len(scores), *(mode.shape[1] for mode in self.modes))


@kernel
def _fit_squares(gram: Floats, products: Floats, scores: Floats) -> None:
    """Each row converges on its own, so its scores do not depend on the other rows."""
    for i in range(len(scores)):
        for _ in range(5_000):
            moved = size = 0.0
            for r in range(len(gram)):
                pull = products[i, r]
                for other in range(len(gram)):
                    pull -= gram[r, other] * scores[i, other]
                step = max(pull / gram[r, r], -scores[i, r]) if gram[r, r] > 0 else -scores[i, r]
                scores[i, r] += step
                moved, size = moved + gram[r, r] * step**2, size + gram[r, r] * scores[i, r] ** 2
            if moved <= 1e-16 * size:
                break


@kernel
def _fit_counts(
    starts: Ints, cells: Ints, counts: Floats, patterns: Floats, offset: Floats, exposure: Floats, scores: Floats
) -> None:
    k = scores.shape[1]
    pulls = np.empty(k)
    for i in range(len(scores)):
        total = 0.0
        for at in range(starts[i], starts[i + 1]):
            total += counts[at]
        for r in range(k):
            scores[i, r] = total / (k * exposure[i, r])
        for _ in range(200):
            pulls[:] = 0.0
            for at in range(starts[i], starts[i + 1]):
                pattern, rate = patterns[cells[at]], offset[cells[at]] + 1e-300
                for r in range(k):
                    rate += scores[i, r] * pattern[r]
                for r in range(k):
                    pulls[r] += counts[at] / rate * pattern[r]
            moved = 0.0
            for r in range(k):
                moved += scores[i, r] * abs(pulls[r] - exposure[i, r])
                scores[i, r] *= pulls[r] / exposure[i, r]
            if moved <= 2e-4 * total:
                break
