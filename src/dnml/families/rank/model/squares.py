"""Non-negative least squares by hierarchical alternation (HALS), with extrapolation between sweeps."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.families.rank.model.cells import Cells, Factors, contract, leading, product_without
from dnml.numerics.kernel import kernel
from dnml.numerics.stop import Stop

TINY = 1e-12
"""Entries stop here and not at 0, from where a whole component could never come back."""

Update = Callable[[int, Floats, Floats], None]
"""Given a mode, its products with the data and the Gram matrix of the other modes, renews that mode."""


class Descent(NamedTuple):
    factors: list[Floats]
    loss: float
    """In nats, up to a constant."""
    converged: bool


def sweep(cells: Cells, factors: Factors, grams: Factors, update: Update) -> tuple[Floats, float]:
    """Update every mode once. Returns the last mode's products and the data's sum of squares, with blanks guessed."""
    guesses, last = cells.guesses(factors), len(factors) - 1
    partial = cells.times_right(factors[-1])
    if guesses is not None:
        partial += factors[-1] @ guesses.T
    for mode in range(last):
        update(mode, contract(partial, factors, mode), product_without(grams, mode))
    products, squares = cells.times_left(left := leading(factors)), cells.squares
    if guesses is not None:
        products += left @ guesses
        squares += float(guesses.data @ guesses.data)
    update(last, products, product_without(grams, last))
    return products, squares


def descend(cells: Cells, start: Factors, background: Floats, sweeps: int, tolerance: float, stop: Stop) -> Descent:
    """`background` is the shape of the background along the last mode, where its height is fitted."""
    ahead, plain = [f.copy() for f in start], [f.copy() for f in start]
    grams, last = [f @ f.T for f in ahead], len(start) - 1
    best, losses, momentum, most, previous = list(start), [math.inf], 0.4, 1.0, math.inf

    def update(mode: int, products: Floats, gram: Floats) -> None:
        new = ahead[mode].copy()
        lower_rows(new, products, gram, len(new) - 1, 2)
        if mode == last:
            fit_background(new, products, gram, background)
        ahead[mode] = _extrapolated(new, plain[mode], momentum)
        plain[mode] = new
        current = new if mode == last else ahead[mode]
        grams[mode] = current @ current.T

    for _ in range(sweeps):
        products, squares = sweep(cells, ahead, grams, update)
        error = squares - 2 * np.vdot(products, plain[-1]) + np.vdot(product_without(grams, last), grams[last])
        loss = loss_of(cells, float(error))
        if loss < losses[-1]:
            best = [*ahead[:-1], plain[-1]]
        if loss <= previous:
            momentum, most = min(most, 1.1 * momentum), min(1.0, 1.03 * most)
            grams[last] = ahead[last] @ ahead[last].T
        else:
            momentum, most = momentum / 1.5, momentum
            ahead[:], grams[:] = plain, [f @ f.T for f in plain]
        previous = loss
        losses.append(min(loss, losses[-1]))
        if stop[0] or (len(losses) > 9 and losses[-9] - losses[-1] < tolerance):
            return Descent(balanced(best), losses[-1], True)
    return Descent(balanced(best), losses[-1], False)


def loss_of(cells: Cells, error: float) -> float:
    return 0.5 * cells.observed * math.log(max(error, 0.0) / cells.observed + cells.least_variance)


def balanced(factors: Factors) -> list[Floats]:
    """The same model, with each component equally long in every mode."""
    norms = np.array([np.sqrt(np.einsum("ij,ij->i", f, f)) for f in factors]) + 1e-300
    scales = np.exp(np.log(norms).mean(axis=0)) / norms
    scales[:, -1] = 1
    return [factor * scale[:, None] for factor, scale in zip(factors, scales, strict=True)]


def fit_background(factor: Floats, products: Floats, gram: Floats, shape: Floats) -> None:
    height = (products[-1] - gram[-1, :-1] @ factor[:-1]) @ shape / (gram[-1, -1] * (shape @ shape))
    factor[-1] = max(height, 0.0) * shape


@kernel
def lower_rows(factor: Floats, products: Floats, gram: Floats, free: int, repeats: int) -> None:
    """Set each of the first `free` rows in turn to its best non-negative value."""
    rest = np.empty(factor.shape[1])
    for _ in range(repeats):
        for r in range(free):
            if gram[r, r] > 0:
                unexplained(factor, products, gram, r, rest)
                inverse = 1 / gram[r, r]
                for i in range(len(rest)):
                    factor[r, i] = max(TINY, rest[i] * inverse)


@kernel
def unexplained(factor: Floats, products: Floats, gram: Floats, r: int, out: Floats) -> None:
    """Row r of the products, less what the other components account for."""
    for i in range(len(out)):
        out[i] = products[r, i]
    for other in range(len(factor)):
        if other != r:
            weight, row = gram[r, other], factor[other]
            for i in range(len(out)):
                out[i] -= weight * row[i]


@kernel
def _extrapolated(new: Floats, old: Floats, momentum: float) -> Floats:
    out = np.empty_like(new)
    for r in range(new.shape[0]):
        for i in range(new.shape[1]):
            out[r, i] = max(TINY, new[r, i] + momentum * (new[r, i] - old[r, i]))
    return out
