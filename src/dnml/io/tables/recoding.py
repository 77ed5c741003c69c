"""Categories in new data, under a fitted model's numbering."""

from collections.abc import Sequence

import numpy as np

from dnml.arrays import Codes
from dnml.errors import listing
from dnml.io.tables.columns import Column


def recoded(
    columns: Sequence[Column], keys: Sequence[Sequence[str]], names: Sequence[Sequence[str]], rows: int
) -> tuple[Codes, list[str]]:
    """New answers under a model's numbering, and a note about any that it has not seen."""
    answers, unseen = np.empty((len(columns), rows), np.int32), []
    for j, column in enumerate(columns):
        # A file may hold the codes where the model saw their labels, or the other way round.
        known = {word.casefold(): code for words in (names[j], keys[j]) for code, word in enumerate(words)}
        own = column.categories
        codes = [known.get(key, known.get(name.casefold(), -1)) for key, name in zip(own.keys, own.names, strict=True)]
        answers[j] = np.array([*codes, -1])[own.codes]
        unseen += [f"{name!r} in {column.name}" for name, code in zip(own.names, codes, strict=True) if code < 0]
    return answers, [f"Categories that the model has not seen count as missing: {listing(unseen)}."] if unseen else []
