"""How clearly the chosen size won."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dnml.records import stored
from dnml.search.outcome import Row

PLAUSIBLE_NATS = 5.0


class Certainty(NamedTuple):
    runner_up: int
    margin: float
    """In nats."""
    plausible: tuple[int, int]


@stored("doubt")
@dataclass(frozen=True)
class Doubt:
    """What a family knows beyond its table, whose margins assume that the model is true."""

    rivals: Sequence[int] = ()
    """Sizes that other models or fits give."""
    passed_over: Sequence[int] = ()
    """Rows that seem close, but hold fewer real groups than their size."""


def in_nats(table: Sequence[Row], criterion: str, deviances: Container[str] = ()) -> dict[int, float]:
    """By size. A deviance is halved."""
    return {row.k: row.scores[criterion] / (1 + (criterion in deviances)) for row in table if criterion in row.scores}


def certainty_of(
    table: Sequence[Row], criterion: str, k: int, reach: float, deviances: Container[str], doubt: Doubt | None
) -> Certainty | None:
    whole = [row for row in table if row.occupied in (None, row.k)]
    lengths = in_nats(whole, criterion, deviances)
    if k not in lengths or len(lengths) < 2:
        return None
    doubt = doubt or Doubt()
    if len(kept := {size: own for size, own in lengths.items() if size == k or size not in doubt.passed_over}) > 1:
        lengths = kept
    runner_up = min((size for size in lengths if size != k), key=lengths.__getitem__)
    near = [size for size, length in lengths.items() if length <= lengths[k] + (reach if size > k else PLAUSIBLE_NATS)]
    near += doubt.rivals
    return Certainty(runner_up, lengths[runner_up] - lengths[k], (min(near), max(near)))
