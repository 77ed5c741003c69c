"""How many latent classes are in a table of categories?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dnml.analyses.class_exhibits import profile_exhibits
from dnml.analyses.mixtures import (
    Encoded,
    TableMixture,
    in_order_of_size,
    outside_labels,
    size_sheet,
    usable_rows,
)
from dnml.analyses.result import Result, selection_of
from dnml.arrays import Ints
from dnml.errors import InputError, counted, listing
from dnml.io.choosing import Choice, Chosen, choose_columns, judge_category, matching_columns
from dnml.io.table import Table
from dnml.limits import MOST_CATEGORIES, require_memory
from dnml.models.classes.data import item_bounds, prepare, to_cells
from dnml.models.classes.em import count_answers
from dnml.models.classes.family import LatentClasses
from dnml.models.classes.lengths import dnml_terms
from dnml.models.classes.model import ClassModel
from dnml.records import stored
from dnml.report import references
from dnml.report.selection import Noun
from dnml.search.engine import search
from dnml.search.settings import Settings

NOUN = Noun("class", "classes")

_METHODS = (
    "We fitted latent class models to {rows:,} rows of {items}, by EM from many starts and from splits and merges "
    "of neighbouring fits. Blank answers were taken as missing at random. The criterion dnml is the decomposed "
    "normalized maximum likelihood code length (Yamanishi et al. 2019) with exact multinomial complexities "
    "(Kontkanen and Myllym\u00e4ki 2007); dnml-soft, an extension in the dnml software, averages it over "
    "uncertain class labels."
)


@stored("classes")
@dataclass(frozen=True, eq=False)
class FittedClasses(TableMixture):
    components: ClassModel
    keys: Sequence[Sequence[str]]
    names: Sequence[Sequence[str]]
    """Of each item's categories."""
    noun = NOUN

    def encode(self, table: Table) -> Encoded:
        answers, unseen = np.empty((len(self.columns), table.rows), np.int32), []
        for j, column in enumerate(matching_columns(table, self.columns)):
            # A file may hold the codes where the model saw their labels, or the other way round.
            known = {
                word.casefold(): code for words in (self.names[j], self.keys[j]) for code, word in enumerate(words)
            }
            codes, keys, names = column.categories
            recoded = [known.get(key, known.get(name.casefold(), -1)) for key, name in zip(keys, names, strict=True)]
            answers[j] = np.array([*recoded, -1])[codes]
            unseen += [f"{name!r} in {column.name}" for name, code in zip(names, recoded, strict=True) if code < 0]
        notes = [f"Categories that the model has not seen count as missing: {listing(unseen)}."] if unseen else []
        return Encoded(answers, answers >= 0, notes)


def analyse(table: Table, choice: Choice, settings: Settings) -> Result[FittedClasses]:
    chosen, encoded, levels = _items(table, choice)
    answers, blanks = usable_rows(chosen, encoded)
    most = max(settings.sizes or [10])
    require_memory(
        8 * (3 * answers.size + 200 * most * int(levels.sum()) + 3 * most * table.rows),
        f"Fitting up to {most} classes to {table.name}",
        "Use fewer items, rows or classes.",
    )
    family = LatentClasses(prepare(answers, levels)[0])
    outcome = search(family, settings)
    categories = [column.categories for column in chosen.columns]
    components = in_order_of_size(family.model(outcome.fit), encoded)
    model = FittedClasses(chosen.names, components, [c.keys for c in categories], [c.names for c in categories])
    memberships = model.memberships(encoded)
    assignment = model.assignment(encoded, memberships, chosen.id)
    selection = selection_of(
        outcome, "classes", NOUN, settings.seed,
        source=table.name,
        reading=[*chosen.account(), *blanks],
        notes=[*assignment.notes, *_identification(family.parameters(outcome.fit.size), levels)],
        assignment=assignment,
        keys={"selected": chosen.names, "shares": components.shares},
        exhibits=[
            size_sheet(NOUN, components.shares, memberships),
            *profile_exhibits(model.columns, model.keys, model.names, components),
        ],
        methods=_METHODS.format(rows=answers.shape[1], items=counted(len(levels), "categorical item")),
        references=[references.DNML, references.MULTINOMIAL],
    )  # fmt: skip
    return Result(selection, model, "LatentClassModel")


def code_length(table: Table, choice: Choice, labels: Any) -> float:
    """DNML of the rows together with a grouping from anywhere."""
    _, encoded, levels = _items(table, choice)
    answers, groups = outside_labels(labels, encoded)
    bounds, rows = item_bounds(levels), np.argsort(groups, kind="stable")
    cells = np.split(to_cells(answers[:, rows], bounds), np.cumsum(np.bincount(groups))[:-1])
    counts = np.concatenate([count_answers(own, np.ones((len(own), 1)), int(bounds[-1])) for own in cells])
    return sum(dnml_terms(counts, bounds).values())


def _items(table: Table, choice: Choice) -> tuple[Chosen, Encoded, Ints]:
    chosen = choose_columns(table, choice, judge_category)
    chosen.require(1, "categories", "For measurements use `dnml clusters`, or name the items with --columns.")
    for column in chosen.columns:
        if column.distinct > MOST_CATEGORIES:
            raise InputError(
                f"Column {column.name!r} of {table.name} has {column.distinct:,} different values, and the limit is "
                f"{MOST_CATEGORIES:,} categories per item. Merge its values, or leave it out with --ignore."
            )
    answers = np.array([column.categories.codes for column in chosen.columns])
    levels = np.array([len(column.categories.keys) for column in chosen.columns])
    return chosen, Encoded(answers, answers >= 0), levels


def _identification(parameters: int, levels: Ints) -> list[str]:
    if np.log(levels).sum() >= np.log(parameters + 1) - 1e-9:
        return []
    return ["This model has more parameters than the items have answer patterns, so its estimates are not unique."]
