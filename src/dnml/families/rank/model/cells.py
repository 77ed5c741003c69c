"""A matrix or tensor as the learners see it: unfolded to a matrix whose columns are its last mode.

A model is a list of factors, one (components + 1, size) array per mode. The last row is the background.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from scipy import linalg, sparse

from dnml.arrays import Floats, Ints
from dnml.numerics.kernel import kernel

Factors = Sequence[Floats]

NOISE_FLOOR = 1e-3
"""Of the data's standard deviation. Below it, a residual says more about the optimiser than about the data."""


@dataclass(frozen=True, eq=False)
class Cells:
    shape: tuple[int, ...]
    values: Any
    """Dense or compressed rows, with 0 at the blanks."""
    blanks: Any
    """Compressed rows with 1 at each blank, or None."""
    squares: float
    observed: int
    least_variance: float
    sketch: tuple[Floats, Floats] | None = None
    """Thin matrices L and R. Products use L.T @ R in place of the values."""

    @property
    def stored(self) -> int:
        return int(self.values.size)

    def times_right(self, right: Floats) -> Floats:
        if self.sketch:
            return (right @ self.sketch[1].T) @ self.sketch[0]
        return np.ascontiguousarray(right @ self.values.T)

    def times_left(self, left: Floats) -> Floats:
        if self.sketch:
            return (left @ self.sketch[0].T) @ self.sketch[1]
        return np.ascontiguousarray(left @ self.values)

    def guesses(self, factors: Factors) -> Any:
        """The model's values at the blanks, or None."""
        if self.blanks is None:
            return None
        guessed = self.blanks.copy()
        left, right = np.ascontiguousarray(leading(factors).T), np.ascontiguousarray(factors[-1].T)
        _predict(guessed.indptr.astype(np.int64), guessed.indices.astype(np.int64), left, right, guessed.data)
        return guessed

    def spectrum(self) -> Floats:
        """The leading squared singular values, falling, if they are cheap to get."""
        if not self.sketch and (self.blanks is not None or min(self.values.shape) > 300):
            return np.zeros(0)
        rows = self.sketch[1] if self.sketch else min(self.values, self.values.T, key=lambda rows: rows.shape[0])
        gram: Any = rows @ rows.T
        return np.linalg.eigvalsh(gram.toarray() if sparse.issparse(gram) else gram)[::-1].astype(float)

    def with_exact_floor(self, spectrum: Floats) -> "Cells":
        """Without noise, the learner's last slow steps would pass for more parts. So a residual counts as none once it
        is a small share of the weakest direction in the data.
        """
        if not len(spectrum) or spectrum[-1] > 1e-12 * spectrum[0]:
            return self
        weakest = float(spectrum[spectrum > 1e-10 * spectrum[0]][-1])
        return replace(self, least_variance=max(self.least_variance, 0.05 * weakest / self.observed))

    def sketched(self, rank: int) -> "Cells":
        """The leading subspace alone, if that makes products much cheaper."""
        if self.blanks is not None or 3 * rank * sum(self.values.shape) > self.stored:
            return self
        right = np.random.default_rng(0).normal(size=(rank, self.values.shape[1]))
        for _ in range(5):
            left = np.ascontiguousarray(linalg.qr(self.times_right(right).T, mode="economic")[0].T)
            right = self.times_left(left)
        return replace(self, sketch=(left, right))


def cells_of(values: Any) -> Cells:
    """From an array with NaN for a blank, or from a sparse matrix."""
    shape, blanks = tuple(values.shape), None
    if sparse.issparse(values):
        values = sparse.csr_array(values)
        flat = values.data
    else:
        values = np.ascontiguousarray(values).reshape(-1, shape[-1])
        if (absent := np.isnan(values)).any():
            blanks, values = sparse.csr_array(absent).astype(np.float64), np.where(absent, 0.0, values)
        flat = values.ravel()
    observed = math.prod(shape) - (0 if blanks is None else blanks.nnz)
    squares = float(flat @ flat)
    variance = squares / observed - (float(flat.sum()) / observed) ** 2
    return Cells(shape, values, blanks, squares, observed, max(NOISE_FLOOR**2 * variance, 1e-12 * squares / observed))


def leading(factors: Factors) -> Floats:
    """Each component's pattern over the rows of the unfolded matrix."""
    return reduce(lambda a, b: (a[:, :, None] * b[:, None, :]).reshape(len(a), -1), factors[:-1])


def contract(product: Floats, factors: Factors, mode: int) -> Floats:
    """From a product over the last mode to one over all modes but `mode`."""
    if len(factors) == 2:
        return product
    operands: list[Any] = [product.reshape(-1, *(f.shape[1] for f in factors[:-1])), list(range(len(factors)))]
    for other, factor in enumerate(factors[:-1]):
        operands += [factor, [0, other + 1]] if other != mode else []
    return np.ascontiguousarray(np.einsum(*operands, [0, mode + 1]))


def product_without(grams: Sequence[Floats], mode: int) -> Floats:
    return reduce(np.multiply, (gram for other, gram in enumerate(grams) if other != mode))


@kernel
def _predict(starts: Ints, columns: Ints, left: Floats, right: Floats, out: Floats) -> None:
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            total = 0.0
            for r in range(left.shape[1]):
                total += left[row, r] * right[columns[at], r]
            out[at] = total
