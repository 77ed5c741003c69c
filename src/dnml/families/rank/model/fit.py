"""What the searched factorisations share: the record of a fit, and its row in the table."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dnml.arrays import Floats
from dnml.codes.criteria import classical_scores
from dnml.records import stored
from dnml.search.contract import FitScores, Size

MAJOR, SPECTRAL, BITS_BACK, TWO_PART = "major", "spectral", "bits-back", "two-part"


@stored("rank-fit")
@dataclass(frozen=True, eq=False)
class FactorFit:
    size: Size
    factors: Sequence[Floats]
    losses: tuple[float, ...] = (math.inf,)
    converged: bool = False
    log_likelihood: float = math.nan
    terms: Mapping[str, float] = field(default_factory=dict)
    """The parts of the code length. Only a finished fit has them."""
    details: Mapping[str, float] = field(default_factory=dict)


def assessment_of(fit: FactorFit, criterion: str, parameters: int, cells: int, occupied: int) -> FitScores:
    scores = {criterion: sum(fit.terms.values()), **classical_scores(fit.log_likelihood, parameters, cells)}
    return FitScores(scores, fit.log_likelihood, parameters, occupied, fit.terms, fit.details)
