"""Boolean matrices as rows of bits, 64 to a word, and the two loops that Boolean factorisation needs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dnml.arrays import Flags, Floats
from dnml.numerics.kernel import kernel

Words = NDArray[np.uint64]


class Bits(NamedTuple):
    ones: Words
    blanks: Words
    """With no rows if no cell is blank."""


def packed(flags: Flags) -> Words:
    words = np.zeros((len(flags), -(-flags.shape[1] // 64) * 8), np.uint8)
    words[:, : -(-flags.shape[1] // 8)] = np.packbits(flags, axis=1, bitorder="little")
    return words.view(np.uint64)


def bits_of(values: Any) -> Bits:
    if sparse.issparse(values):
        rows = sparse.csr_array(values)
        ones = np.vstack([packed((rows[i : i + 1024] > 0).toarray()) for i in range(0, rows.shape[0], 1024)])
        return Bits(ones, ones[:0].copy())
    blanks = np.isnan(values)
    return Bits(packed(values == 1), packed(blanks if blanks.any() else blanks[:0]))


@kernel
def _count(word: np.uint64) -> int:
    """The compiler turns this into one instruction."""
    word = word - ((word >> np.uint64(1)) & np.uint64(0x5555555555555555))
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56)))


@kernel
def _cover(bits: Bits, members: Flags, tiles: Words, i: int, skipped: int, out: Words) -> None:
    """The cells of row i that are blank, or under a tile other than `skipped`."""
    for w in range(len(out)):
        out[w] = bits.blanks[i, w] if len(bits.blanks) else np.uint64(0)
    for r in range(len(tiles)):
        if members[r, i] and r != skipped:
            for w in range(len(out)):
                out[w] |= tiles[r, w]


@kernel
def choose_members(bits: Bits, members: Flags, tiles: Words, r: int, gain: float, loss: float, cost: float) -> int:
    """A row joins tile r if the ones that it newly covers outweigh the zeros and the `cost`. Counts the changes."""
    taken, changes = np.empty(tiles.shape[1], np.uint64), 0
    for i in range(len(bits.ones)):
        _cover(bits, members, tiles, i, r, taken)
        cells = ones = 0
        for w in range(len(taken)):
            free = tiles[r, w] & ~taken[w]
            cells, ones = cells + _count(free), ones + _count(free & bits.ones[i, w])
        joins = ones > 0 and gain * ones - loss * (cells - ones) > cost
        changes += joins != members[r, i]
        members[r, i] = joins
    return changes


@kernel
def count_cover(bits: Bits, members: Flags, tiles: Words, missed: Floats) -> tuple[int, int]:
    """The covered cells and the ones among them. `missed` gets each row's uncovered ones."""
    taken, cells, ones = np.empty(bits.ones.shape[1], np.uint64), 0, 0
    for i in range(len(bits.ones)):
        _cover(bits, members, tiles, i, len(tiles), taken)
        outside = 0
        for w in range(len(taken)):
            cells += _count(taken[w] & ~bits.blanks[i, w] if len(bits.blanks) else taken[w])
            ones, outside = ones + _count(taken[w] & bits.ones[i, w]), outside + _count(~taken[w] & bits.ones[i, w])
        missed[i] = outside
    return cells, ones
