"""What differs between the analysis of classes and that of clusters."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from dnml.arrays import Floats, Ints
from dnml.io.tables.choosing import ColumnSpec, SelectedColumns
from dnml.io.tables.columns import Column
from dnml.io.tables.table import Table
from dnml.mixture.fitted import Encoded, Memberships, TableMixture
from dnml.mixture.model.learner import MixtureFit
from dnml.mixture.options import MixtureOptions
from dnml.mixture.partitioned import OverAllParts
from dnml.mixture.weights import Weights
from dnml.report.certainty import Doubt
from dnml.report.exhibits import Exhibit
from dnml.report.levels import Hierarchy
from dnml.report.summary import Noun
from dnml.search.outcome import Outcome
from dnml.search.select import select
from dnml.search.settings import Settings


@dataclass(frozen=True)
class Fitted:
    family: Any
    outcome: Outcome[MixtureFit]
    model: TableMixture
    notes: Sequence[str] = ()
    all_rows: int | None = None
    """If the family holds only a sample of them."""
    details: Any = None
    """Whatever else its spec needs to describe it."""

    @property
    def rows(self) -> float:
        return self.all_rows or self.family.n

    @property
    def length(self) -> float:
        """The shortest code for the rows alone, over all sizes."""
        return min(row.scores["dnml-soft"] for row in self.outcome.table if "dnml-soft" in row.scores)


@dataclass(frozen=True)
class Description:
    """One part of the answer. Parts add up."""

    exhibits: Sequence[Exhibit] = ()
    notes: Sequence[str] = ()
    keys: Mapping[str, Any] = field(default_factory=dict)
    methods: str = ""
    references: Sequence[str] = ()

    def __add__(self, other: "Description") -> "Description":
        return Description(
            [*self.exhibits, *other.exhibits],
            [*self.notes, *other.notes],
            {**self.keys, **other.keys},
            f"{self.methods} {other.methods}".strip(),
            [*self.references, *other.references],
        )


@dataclass(frozen=True)
class MixtureSpec(ABC):
    options: MixtureOptions
    implied: Mapping[str, Any] = field(default_factory=dict)
    """Options that another family's command stood for, if it handed the table over to this one."""
    notes: Sequence[str] = ()
    """On that handing over."""

    family: ClassVar[str]
    estimator: ClassVar[str]
    variant_name: ClassVar[str] = "model"
    reach: ClassVar[float]
    """As in the Selection. It is set so that the plausible range holds a planted K over 90% of the time."""

    @abstractmethod
    def suited_to(self, table: Table) -> "MixtureSpec":
        """This one or another, once the kinds of the named columns are known."""

    @abstractmethod
    def choose(self, table: Table, choice: ColumnSpec) -> SelectedColumns: ...

    @abstractmethod
    def is_category(self, column: Column) -> bool: ...

    @abstractmethod
    def fit(self, chosen: SelectedColumns, weights: Floats, settings: Settings) -> Fitted:
        """Every weight is positive. Rows with no value are left out."""

    @abstractmethod
    def code_length(self, chosen: SelectedColumns, weights: Floats, labels: Ints) -> float:
        """DNML of the rows together with labels from 0. Rows labelled -1 are left out."""

    @abstractmethod
    def describe(self, fitted: Fitted, encoded: Encoded, memberships: Memberships) -> Description: ...

    def require_testable(self, weights: Weights) -> None:  # noqa: B027
        """Refuse, before the fit, a test that could not follow it."""

    def tested(self, fitted: Fitted, weights: Weights, settings: Settings) -> Fitted:
        """With the results of any test in its table."""
        return fitted

    @property
    @abstractmethod
    def is_plain(self) -> bool:
        """Whether it asks for nothing that needs all rows in memory."""

    def over_all_parts(
        self, fitted: Fitted, parts: Sequence[Callable[[], Any]], rows: int, settings: Settings
    ) -> Fitted:
        """A fit to a sample, finished on a table that is read a part at a time."""
        outcome = select(OverAllParts(fitted.family, fitted.outcome, parts, rows), settings)
        return replace(
            fitted, outcome=outcome, model=replace(fitted.model, components=fitted.family.model(outcome.fit))
        )

    def as_read(self, table: Table) -> Table:
        """With any cells that only this model can read."""
        return table

    def hierarchy(self, fitted: Fitted, encoded: Encoded, weights: Floats) -> Hierarchy | None:
        return None

    def doubt(self, fitted: Fitted) -> Doubt | None:
        return None

    def noun(self, fitted: Fitted) -> Noun:
        """What the verdict counts."""
        return fitted.model.noun

    def explains_correlations(self, fitted: Fitted) -> bool:
        """Whether the groups stand in for correlations that a single group would have to pay for."""
        return False

    def qualifier(self, fitted: Fitted) -> str:
        return ""
