"""A Selection that speaks of families, since their number of parameters is seldom the question."""

from dnml.records import stored
from dnml.report.exhibits import Exhibit
from dnml.report.selection import Selection
from dnml.version import __version__


@stored("distribution-selection")
class FamilySelection(Selection):
    """`variants` has a row per family, and `table` the best family with each number of parameters."""

    @property
    def verdict(self) -> str:
        family = self.keys["family"]
        if self._has_rivals and not self.keys.get("fits", True):
            return f"No family fits these data. The {family} distribution comes closest."
        return f"The {family} distribution describes the data best." if self._has_rivals else f"Fitted the {family}."

    @property
    def grounds(self) -> str:
        if not self._has_rivals:
            return ""
        second = self.keys["families"][1]
        return (
            f"By {self.criterion}, the runner-up is the {second['family']}, {second['nats_behind']:,.1f} nats behind."
        )

    @property
    def agreement(self) -> str:
        by_family: dict[str, list[str]] = {}
        for name in self.choices:
            lengths = {row.variant: row.scores[name] for row in self.variants}
            by_family.setdefault(min(lengths, key=lengths.__getitem__), []).append(name)
        choices = "; ".join(f"{family} by {', '.join(names)}" for family, names in by_family.items())
        return f"Choices: {choices}." if self._has_rivals else ""

    @property
    def methods_paragraph(self) -> str:
        chosen = f"The criterion {self.criterion} chose the {self.keys['family']} distribution."
        return f"{self.methods} {chosen} The analysis used dnml {__version__}."

    @property
    def all_exhibits(self) -> list[Exhibit]:
        return [*self.exhibits, self.fit_table]

    def __repr__(self) -> str:
        return f"<Selection: {self.keys['family']} by {self.criterion}>"

    @property
    def _has_rivals(self) -> bool:
        return len(self.variants) > 1
