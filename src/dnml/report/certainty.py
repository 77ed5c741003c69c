"""How clearly the chosen size won."""

from collections.abc import Sequence
from typing import NamedTuple

from dnml.search.outcome import Row

PLAUSIBLE_NATS = 5.0
_ON_DEVIANCE_SCALE = {"aic", "bic", "ebic", "icl", "sabic", "caic"}


class Certainty(NamedTuple):
    runner_up: int
    margin: float
    """In nats."""
    plausible: tuple[int, int]


def nats_of(row: Row, criterion: str) -> float:
    """Criteria that are printed as -2 ln L + penalty are halved."""
    return row.scores[criterion] / (2 if criterion in _ON_DEVIANCE_SCALE else 1)


def in_nats(table: Sequence[Row], criterion: str) -> dict[int, float]:
    """By size."""
    return {row.k: nats_of(row, criterion) for row in table if criterion in row.scores}


def certainty_of(table: Sequence[Row], criterion: str, k: int, reach: float) -> Certainty | None:
    whole = [row for row in table if row.occupied in (None, row.k)]
    lengths = in_nats(whole, criterion)
    if k not in lengths or len(lengths) < 2:
        return None
    runner_up = min((size for size in lengths if size != k), key=lengths.__getitem__)
    near = [size for size, length in lengths.items() if length <= lengths[k] + (reach if size > k else PLAUSIBLE_NATS)]
    return Certainty(runner_up, lengths[runner_up] - lengths[k], (min(near), max(near)))
