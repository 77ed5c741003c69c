"""Categories in new data, under a fitted model's numbering."""

from collections.abc import Sequence

import numpy as np

from dnml.arrays import Codes
from dnml.errors import listing
from dnml.io.tables.columns import Column
from dnml.io.tables.ticks import TICKS


def recoded(
    columns: Sequence[Column], keys: Sequence[Sequence[str]], names: Sequence[Sequence[str]], rows: int
) -> tuple[Codes, list[str]]:
    """New answers under a model's numbering, and a note about any that it has not seen."""
    answers, unseen = np.empty((len(columns), rows), np.int32), []
    for j, column in enumerate(columns):
        # A file may hold the codes where the model saw their labels, or the other way round.
        known = {word.casefold(): code for words in (names[j], keys[j]) for code, word in enumerate(words)}
        is_box = set(names[j]) == set(TICKS.values())
        own = (column if is_box else column.marks or column).categories
        if is_box and column.labels != TICKS and "0" not in own.keys:
            # A few new rows cannot show that these are boxes.
            answers[j] = np.where(own.codes < 0, known["0"], known["1"])
            continue
        codes = [known.get(key, known.get(name.casefold(), -1)) for key, name in zip(own.keys, own.names, strict=True)]
        answers[j] = np.array([*codes, -1])[own.codes]
        unseen += [f"{name!r} in {column.name}" for name, code in zip(own.names, codes, strict=True) if code < 0]
    return answers, [f"Categories that the model has not seen count as missing: {listing(unseen)}."] if unseen else []
