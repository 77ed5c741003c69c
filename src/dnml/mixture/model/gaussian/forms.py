"""The covariance forms: a structure, and how much of it the clusters share."""

from typing import NamedTuple

CORRELATED, DIAGONAL, SPHERICAL = 0, 1, 2
OWN, SCALED, TIED = 0, 1, 2
"""Each cluster has its own covariance, its own multiple of a shared one, or the shared one."""


class Form(NamedTuple):
    structure: int
    sharing: int
    mclust_name: str

    def covariance_parameters(self, k: int, m: int) -> int:
        one = (m * (m + 1) // 2, m, 1)[self.structure]
        return (k * one, one + k - 1, one)[self.sharing]

    def least_rows(self, k: int, m: int) -> int:
        """With fewer rows the covariances would be singular whatever the grouping."""
        rank = m if self.structure == CORRELATED else 1
        return k * (rank + 1) if self.sharing == OWN else k + rank


# Simplest first: that form is named where several are the same model, as they are at K = 1.
FORMS = {
    "tied-spherical": Form(SPHERICAL, TIED, "EII"),
    "spherical": Form(SPHERICAL, OWN, "VII"),
    "tied-diagonal": Form(DIAGONAL, TIED, "EEI"),
    "proportional-diagonal": Form(DIAGONAL, SCALED, "VEI"),
    "diagonal": Form(DIAGONAL, OWN, "VVI"),
    "tied": Form(CORRELATED, TIED, "EEE"),
    "proportional": Form(CORRELATED, SCALED, "VEE"),
    "full": Form(CORRELATED, OWN, "VVV"),
}
