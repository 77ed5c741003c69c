"""The answer to "how many?", with all that stands behind it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.errors import counted
from dnml.records import stored
from dnml.report.assignment import Assignment
from dnml.report.certainty import PLAUSIBLE_NATS, Certainty, Doubt, certainty_of
from dnml.report.exhibits import Chart, Exhibit, ReportTable
from dnml.report.fit_exhibits import criteria_charts, fit_sheet, resampling_sheets, terms_chart, variants_chart
from dnml.report.invocation import Invocation
from dnml.report.levels import GROUP, Hierarchy
from dnml.report.naming import named, speaks_of
from dnml.search.outcome import Row
from dnml.search.resampling import Resampling
from dnml.version import __version__


@stored("noun")
class Noun(NamedTuple):
    one: str
    many: str


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """The chosen size, the table of all sizes, and the description of the fit, as data and sentences."""

    family: str
    """The command's name."""
    noun: Noun
    """What `k` counts."""
    k: int
    criterion: str
    choices: Mapping[str, int]
    """Every criterion's own winner."""
    table: Sequence[Row]
    seed: int = 0
    variants: Sequence[Row] = ()
    """A row per size and form of model, where a family has several."""
    variant_name: str = "model"
    """What the forms are called: a column of the table, and a key of its JSON rows."""
    qualifier: str = ""
    """Follows the count in the verdict: "with tied covariances"."""
    notes: Sequence[str] = ()
    source: str = ""
    reading: Sequence[str] = ()
    """What was read and what was set aside."""
    assignment: Assignment | None = None
    keys: Mapping[str, Any] = field(default_factory=dict)
    """The family's own JSON keys."""
    exhibits: Sequence[Exhibit] = ()
    methods: str = ""
    """The model and how it was fitted, in sentences that can go into a paper."""
    references: Sequence[str] = ()
    is_partial: bool = False
    """The time limit cut the search short."""
    resampling: Resampling | None = None
    reach: float = PLAUSIBLE_NATS
    """The nats by which a larger size may trail and be plausible. Weak groups are missed more often than invented."""
    deviances: Sequence[str] = ("aic", "bic", "ebic", "icl", "sabic", "caic")
    """The criteria that are -2 ln L + penalty. The default is for files that were saved without it."""
    doubt: Doubt | None = None
    hierarchy: Hierarchy | None = None
    """For a family whose groups nest. The answer is one of its levels."""
    level: int | None = None
    """The size of the level that the user chose to show, if it is not the answer."""
    namings: Sequence[Sequence[str]] = ()
    """The user's names for the groups: a list for each level that has some."""
    score_turn: Floats | None = None
    """Where rows have scores and no labels: it turns them into those of the factors shown, which take the names."""
    run: Invocation | None = None
    unit: ClassVar[str] = "nats"
    """Of the deciding criterion."""

    @property
    def certainty(self) -> Certainty | None:
        """The runner-up, the margin in nats and the plausible range; None if only one size was fitted."""
        return certainty_of(self.table, self.criterion, self.k, self.reach, self.deviances, self.doubt)

    @property
    def verdict(self) -> str:
        answer = f"{counted(self.k, *self.noun)} {self.qualifier}".strip().replace(" ,", ",", 1)
        if self.is_partial:
            return f"The best so far is {answer}."
        return f"The data support {answer}." if len(self.table) > 1 else f"Fitted {answer}."

    @property
    def grounds(self) -> str:
        """The verdict's second sentence: by how much it won."""
        if not (certainty := self.certainty):
            return ""
        low, high = certainty.plausible
        others = "no other number" if self.k < self.table[-1].k else "no smaller number"
        spread = f"{low} to {high} are plausible" if low < high else f"{others} is plausible"
        margin = f"By {self.criterion}, the runner-up is {certainty.runner_up}, {certainty.margin:,.1f} nats behind"
        return f"{margin}." if self.is_partial else f"{margin}; {spread}."

    @property
    def agreement(self) -> str:
        """What each criterion chose, in a sentence."""
        by_size: dict[int, list[str]] = {}
        for name, k in self.choices.items():
            by_size.setdefault(k, []).append(name)
        if len(self.table) < 2 or len(self.choices) < 2:
            return ""
        return "Choices: " + "; ".join(f"{k} by {', '.join(names)}" for k, names in sorted(by_size.items())) + "."

    @property
    def methods_paragraph(self) -> str:
        sizes = [row.k for row in self.table]
        compared = (
            f"We compared {len(sizes)} sizes from {min(sizes)} to {max(sizes)} by the criterion {self.criterion}, "
            f"which chose {counted(self.k, *self.noun)}."
        )
        cut = [note for note in self.notes if note.startswith("The time limit")]
        shown = f"The {self.level} groups reported are another level of the same fit, which we chose ourselves."
        sentences = [
            self.methods,
            compared * (len(sizes) > 1),
            *(note for note in self.notes if "edge of the range" in note),
            *(cut or ["A time limit cut the run short, so the answer is partial."] if self.is_partial else ()),
            self.resampling
            and f"The choice was repeated on {self.resampling.resamples} random four fifths of the data.",
            self.level and shown,
            f"The analysis used dnml {__version__} with seed {self.seed}.",
        ]
        return " ".join(str(sentence) for sentence in sentences if sentence)

    @property
    def commands(self) -> list[str]:
        """What gives this result again, with its level and names."""
        return [self.run.call, *self.run.relabelling(self.names, self.level)] if self.run else []

    @property
    def group_noun(self) -> str:
        """What a label stands for. It is not what `k` counts if, say, changes lie between segments."""
        if self.assignment and self.assignment.labels is not None:
            return self.assignment.label_name
        sizes = (own.header[0] for own in self.exhibits if isinstance(own, ReportTable) and own.name == "sizes")
        return next(sizes, self.noun.one)

    @property
    def fitted_groups(self) -> int:
        labels = self.assignment.labels if self.assignment else None
        return self.k if labels is None else max(self.k, int(labels.max(initial=-1)) + 1)

    @property
    def level_sizes(self) -> list[int]:
        """Empty unless there are several."""
        return self.hierarchy.sizes if self.hierarchy and len(self.hierarchy.sizes) > 1 else []

    @property
    def shown_level(self) -> int:
        return self.level or self.fitted_groups

    @property
    def can_be_named(self) -> bool:
        return any(speaks_of(own, self.group_noun, self.fitted_groups) for own in self.exhibits)

    @property
    def names(self) -> list[str]:
        """Of the groups shown; empty if they have none."""
        return self.names_at(self.shown_level)

    def names_at(self, size: int) -> list[str]:
        return next((list(names) for names in self.namings if len(names) == size), [])

    def exhibits_at(self, size: int) -> list[Exhibit]:
        """The family's description of one level, under the user's names."""
        if size == self.fitted_groups or not self.hierarchy:
            return self._named(self.exhibits)
        charts = [own for own in self.exhibits if isinstance(own, Chart) and own.has_rows]
        tables = self.hierarchy.tables(size, self.k, self.group_noun, self.noun.many)
        own: list[Exhibit] = [*tables, *(self.hierarchy.recoloured(chart, size) for chart in charts)]
        return named(self._named(own), GROUP, self.names_at(size))

    @property
    def resampling_tables(self) -> list[Exhibit]:
        return self._named(resampling_sheets(self.resampling, self.group_noun, self.noun.many))

    @property
    def fit_table(self) -> ReportTable:
        return fit_sheet(self.table, self.criterion, self.k, self.variant_name)

    @property
    def all_exhibits(self) -> list[Exhibit]:
        """Those that every family has, then its own."""
        tree = self.hierarchy and self.hierarchy.tree(self.shown_level, "groups" if self.level else self.noun.many)
        curves = [
            *criteria_charts(self.table, self.criterion, self.k, self.noun.many, self.deviances, self.unit),
            terms_chart(self.table, self.k, self.noun.many),
            variants_chart(self.variants, self.criterion, self.k, self.noun.many, self.variant_name, self.deviances),
            *named([tree] if tree else [], GROUP, self.names),
        ]
        own = self.exhibits_at(self.shown_level)
        return [*filter(None, curves), self.fit_table, *self.resampling_tables, *own, *self._beside_level(own)]

    @property
    def figures(self) -> list[str]:
        """The names that `plot` takes."""
        return [exhibit.name for exhibit in self.all_exhibits if not isinstance(exhibit, ReportTable)]

    @property
    def tables(self) -> dict[str, dict[str, list[Any]]]:
        """Every table of the report by name, as columns: `pandas.DataFrame(selection.tables["fit"])`."""
        sheets = [exhibit for exhibit in self.all_exhibits if isinstance(exhibit, ReportTable)]
        return {s.name: {title: [row[j] for row in s.rows] for j, title in enumerate(s.header)} for s in sheets}

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        certainty = self.certainty
        summary = {
            "command": self.family,
            "k": self.k,
            "criterion": self.criterion,
            "choices": self.choices,
            "runner_up": certainty and certainty.runner_up,
            "margin": certainty and certainty.margin,
            "plausible": certainty and certainty.plausible,
            "partial": self.is_partial,
            **({"resampling": asdict(self.resampling)} if self.resampling else {}),
            **self.keys,
            **{key: value for key, value in {"level": self.level, "names": self.names}.items() if value},
            "table": [self._row_dict(row) for row in self.table],
            "notes": [*self.reading, *self.notes],
            "seed": self.seed,
            "version": __version__,
        }
        summary = strict_json(summary)
        if self.hierarchy:
            summary["levels"] = [level | {"labels": level["labels"].tolist()} for level in self.hierarchy.as_list()]
        return summary | (self.assignment.to_dict() if self.assignment else {})

    def __repr__(self) -> str:
        return f"<Selection: {counted(self.k, *self.noun)} by {self.criterion}>"

    def _named(self, exhibits: Sequence[Exhibit]) -> list[Exhibit]:
        return named(exhibits, self.group_noun, self.names_at(self.fitted_groups))

    def _beside_level(self, shown: Sequence[Exhibit]) -> list[Exhibit]:
        """Where another level is shown, the answer's own groups are marked as such."""
        if not self.level:
            return []
        taken, ending = {own.name for own in shown}, f" (the {counted(self.k, *self.noun)} fitted)"
        return [
            replace(own, name=f"fitted-{own.name}", title=own.title + ending)
            if own.name in taken or speaks_of(bare, self.group_noun, self.k)
            else own
            for bare, own in zip(self.exhibits, self._named(self.exhibits), strict=True)
        ]

    def _row_dict(self, row: Row) -> dict[str, Any]:
        fields = asdict(row)
        fields |= fields.pop("details") | {self.variant_name: fields.pop("variant")}
        return {name: value for name, value in fields.items() if value not in (None, "", {}) or name == "scores"}


def strict_json(value: Any) -> Any:
    """Plain Python values, with None for what is not finite."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): strict_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [strict_json(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
