"""Which items are ordered, and the order in which their answers are modelled and shown."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dnml.errors import InputError
from dnml.families.classes.model.graded import AnswerOrder
from dnml.interface.declaring import Names
from dnml.io.spelling import fold
from dnml.io.tables.columns import Column
from dnml.io.tables.ratings import Scale, numbered_scale, worded_scales


class Ordering(NamedTuple):
    numbers: list[np.ndarray]
    """For each item, its answers' numbers on its scale. NaN for an answer off it, or of an unordered item."""
    shown: list[list[int]]
    """For each item, its answers from lowest to highest, and then the others."""

    @property
    def order(self) -> AnswerOrder:
        steps = [np.where(np.isnan(own), -1, np.argsort(shown)) for own, shown in zip(*self, strict=True)]
        return AnswerOrder(np.array([len(own) for own in steps]), np.concatenate(steps))


def ordering_of(columns: Sequence[Column], keys: Sequence[Sequence[str]], ordinal: Names | bool) -> Ordering:
    """`ordinal` lists answers from lowest to highest, or items whose answers sort in order. True is all items."""
    entries = (
        [] if isinstance(ordinal, bool | None) else [ordinal] if isinstance(ordinal, str) else list(map(str, ordinal))
    )
    known = {fold(word) for column in columns for word in (column.name, *column.categories.names)}
    words = [part for entry in entries for part in ([entry] if fold(entry) in known else entry.split(","))]
    names, is_all = (
        [fold(column.name) for column in columns],
        ordinal is True or (ordinal is not None and ordinal == []),
    )
    declared = {fold(word) for word in words}
    for first, last in (word.split(":") for word in list(declared) if word.count(":") == 1):
        declared |= set(names[names.index(first) : names.index(last) + 1] if {first, last} <= set(names) else ())
    if words and len(declared & known) < 2 - bool(declared & set(names)):
        raise InputError(
            f"--ordinal names no item, nor two answers to one; got {', '.join(words)!r}. List the answers from lowest "
            "to highest, as they are spelled in the data."
        )
    ordering = Ordering([], [])
    for column, name, own, worded in zip(columns, names, keys, worded_scales(columns, words), strict=True):
        natural = _natural_order(own)
        scale: Scale = worded or numbered_scale(column) or {}
        if len(scale) < 2:
            is_ordered = len(own) == 2 or is_all or name in declared
            scale = {own[code]: place + 1.0 for place, code in enumerate(natural)} if is_ordered else {}
        ordering.numbers.append(numbers := np.array([scale.get(key, np.nan) for key in own]))
        ordering.shown.append([natural[place] for place in np.argsort(numbers[natural], kind="stable")])
    return ordering


def _natural_order(keys: Sequence[str]) -> list[int]:
    """Numbers by value, then words by the alphabet."""
    ranks = [(float(key) if re.fullmatch(r"-?\d+(\.\d+)?", key) else np.inf, key) for key in keys]
    return sorted(range(len(keys)), key=ranks.__getitem__)
