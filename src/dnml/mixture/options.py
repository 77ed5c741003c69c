"""The options that `classes` and `clusters` share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from cyclopts import Group, Parameter

if TYPE_CHECKING:
    from dnml.mixture.weights import Study


@Parameter(name="*", group=Group("Study", sort_key=1.5))
@dataclass(frozen=True, kw_only=True)
class StudyOptions:
    weights: str | None = None
    """A column of counts or sampling weights."""
    weight_kind: Literal["auto", "counts", "sampling"] = "auto"
    """By default, whole numbers are counts."""
    select_variables: bool = False
    """Choose the columns that separate the groups, together with their number."""
    covariates: tuple[str, ...] = ()
    """Columns that may predict the group, related to it with a three-step correction."""
    outcomes: tuple[str, ...] = ()
    """Columns whose means to compare between the groups, with a three-step correction."""
    compare: str | None = None
    """A column of known labels to cross-tabulate with the groups."""

    def study(self) -> "Study":
        from dnml.mixture.weights import Study

        compare = [self.compare] if self.compare else []
        return Study(self.weights, self.weight_kind, self.select_variables, self.covariates, self.outcomes, compare)

    def arguments(self) -> dict[str, tuple[str, ...]]:
        return {
            "covariates": self.covariates,
            "outcomes": self.outcomes,
            "compare": (self.compare,) if self.compare else (),
        }


STUDY = StudyOptions()
