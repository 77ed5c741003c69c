"""The passes over the cells that learning is made of. Matrices are padded: see `lanes`."""

import math

import numpy as np

from dnml.arrays import Codes, Ints, Singles
from dnml.numerics.kernel import kernel
from dnml.numerics.simd import WIDTH, larger, load, spread, store, total

BATCH = 32
"""Cells that go through each stage together. They are independent, so the processor overlaps them."""


@kernel
def collapsed_sweep(
    starts: Ints, words: Codes, values: Singles, by_document: Singles, by_word: Singles, scales: Singles,
    alpha: float, beta: float, new_by_document: Singles, new_by_word: Singles, shares: Singles, sums: Singles,
    norms: Singles,
) -> None:  # fmt: skip
    """One CVB0 update of every cell, added into the new counts. `norms` gets each cell's normaliser.

    CVB0 takes a token's own share out of the counts. Storing those shares would need cells x topics numbers,
    so they are worked out again from the counts. `scales` holds 1 / (topic size + V beta), and 0 in the padding.
    `shares` and `sums` are scratch, with a row per cell of a batch; `sums` comes and goes as zeros.
    """
    width, zero = by_word.shape[1], spread(sums, 0)
    for d in range(len(starts) - 1):
        for first in range(starts[d], starts[d + 1], BATCH):
            batch = min(BATCH, starts[d + 1] - first)
            for j in range(0, width, WIDTH):
                factor = (load(by_document, d, j) + alpha) * load(scales, 0, j)
                for i in range(batch):
                    share = factor * (load(by_word, words[np.uint64(first + i)], j) + beta)
                    store(shares, i, j, share)
                    store(sums, i, 0, load(sums, i, 0) + share)
            for i in range(batch):
                store(sums, i, WIDTH, spread(sums, np.float32(1) / total(load(sums, i, 0))))
                store(sums, i, 0, zero)
            for j in range(0, width, WIDTH):
                in_document, scale = load(by_document, d, j), load(scales, 0, j)
                for i in range(batch):
                    own = load(shares, i, j) * load(sums, i, WIDTH)
                    in_word = larger(load(by_word, words[np.uint64(first + i)], j) - own, zero) + beta
                    share = (larger(in_document - own, zero) + alpha) * scale * in_word
                    store(shares, i, j, share)
                    store(sums, i, 0, load(sums, i, 0) + share)
            for i in range(batch):
                norms[np.uint64(first + i)] = norm = total(load(sums, i, 0))
                store(sums, i, WIDTH, spread(sums, values[np.uint64(first + i)] / norm))
                store(sums, i, 0, zero)
            for j in range(0, width, WIDTH):
                in_document = load(new_by_document, d, j)
                for i in range(batch):
                    w, share = words[np.uint64(first + i)], load(shares, i, j) * load(sums, i, WIDTH)
                    in_document = in_document + share
                    store(new_by_word, w, j, load(new_by_word, w, j) + share)
                store(new_by_document, d, j, in_document)


@kernel
def extrapolate(new: Singles, last: Singles, momentum: float, ahead: Singles, sizes: Singles) -> None:
    """Step past the `new` counts, away from the `last`, which are then cleared. `sizes` gets the column sums."""
    zero = spread(new, 0)
    for j in range(0, new.shape[1], WIDTH):
        store(sizes, 0, j, zero)
    for row in range(len(new)):
        for j in range(0, new.shape[1], WIDTH):
            now = load(new, row, j)
            value = larger(now + momentum * (now - load(last, row, j)), now * 0.25)
            store(ahead, row, j, value)
            store(last, row, j, zero)
            store(sizes, 0, j, load(sizes, 0, j) + value)


@kernel
def fill_products(starts: Ints, words: Codes, left: Singles, right: Singles, products: Singles) -> None:
    """The entries of left @ right.T at the cells."""
    for d in range(len(starts) - 1):
        for cell in range(starts[d], starts[d + 1]):
            sums = spread(left, 0)
            for j in range(0, left.shape[1], WIDTH):
                sums = sums + load(left, d, j) * load(right, words[np.uint64(cell)], j)
            products[np.uint64(cell)] = total(sums)


@kernel
def add_product(starts: Ints, words: Codes, values: Singles, right: Singles, result: Singles) -> None:
    """result += the sparse matrix @ right."""
    for d in range(len(starts) - 1):
        for j in range(0, right.shape[1], WIDTH):
            sums = load(result, d, j)
            for cell in range(starts[d], starts[d + 1]):
                sums = sums + values[np.uint64(cell)] * load(right, words[np.uint64(cell)], j)
            store(result, d, j, sums)


@kernel
def add_transposed_product(starts: Ints, words: Codes, values: Singles, right: Singles, result: Singles) -> None:
    """result += the sparse matrix, transposed, @ right."""
    for d in range(len(starts) - 1):
        for j in range(0, right.shape[1], WIDTH):
            row = load(right, d, j)
            for cell in range(starts[d], starts[d + 1]):
                w = words[np.uint64(cell)]
                store(result, w, j, load(result, w, j) + values[np.uint64(cell)] * row)


@kernel
def fold_in(
    starts: Ints, words: Codes, values: Singles, topics: Singles, alpha: float, by_document: Singles, scratch: Singles
) -> None:
    """Each document's topic counts under fixed `topics`, iterated from the given ones until they settle."""
    width, zero = topics.shape[1], spread(topics, 0)
    for d in range(len(starts) - 1):
        for _ in range(100):
            for j in range(0, width, WIDTH):
                store(scratch, 1, j, zero)
            for cell in range(starts[d], starts[d + 1]):
                w, sums = words[np.uint64(cell)], zero
                for j in range(0, width, WIDTH):
                    sums = sums + (load(by_document, d, j) + alpha) * load(topics, w, j)
                scale, sums = np.float32(1) / total(sums), zero
                for j in range(0, width, WIDTH):
                    count, topic = load(by_document, d, j), load(topics, w, j)
                    share = (larger(count - (count + alpha) * topic * scale, zero) + alpha) * topic
                    store(scratch, 0, j, share)
                    sums = sums + share
                scale = values[np.uint64(cell)] / total(sums)
                for j in range(0, width, WIDTH):
                    store(scratch, 1, j, load(scratch, 1, j) + load(scratch, 0, j) * scale)
            change = length = 0.0
            for k in range(width):
                change += math.fabs(scratch[1, k] - by_document[d, k])
                length += scratch[1, k]
                by_document[d, k] = scratch[1, k]
            if change <= 4e-3 * length:
                break
