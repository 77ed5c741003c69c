"""How many clusters are in a table of measurements?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dnml.analyses.cluster_exhibits import cluster_exhibits
from dnml.analyses.mixtures import (
    Encoded,
    TableMixture,
    in_order_of_size,
    outside_labels,
    size_sheet,
    usable_rows,
)
from dnml.analyses.redundancy import redundant_columns
from dnml.analyses.result import Result, selection_of
from dnml.errors import InputError, counted, listing, unknown
from dnml.io.choosing import Choice, Chosen, choose_columns, judge_measurement, matching_columns
from dnml.io.table import Table
from dnml.limits import require_memory
from dnml.models.family import never_stop
from dnml.models.gaussian.data import prepare
from dnml.models.gaussian.family import PUBLISHED, GaussianClusters
from dnml.models.gaussian.forms import CORRELATED, FORMS
from dnml.models.gaussian.labelled import Labelled
from dnml.models.gaussian.layout import label_blocks
from dnml.models.gaussian.model import GaussianModel
from dnml.records import stored
from dnml.report import references
from dnml.report.selection import Noun
from dnml.search.engine import search
from dnml.search.settings import Settings

NOUN = Noun("cluster", "clusters")
MOST_CORRELATED_COLUMNS = 150
"""Past this, covariances with correlations are fitted only on request."""

_ALIASES = {"diag": "diagonal"} | {form.mclust_name.lower(): name for name, form in FORMS.items()}
_METHODS = (
    "We fitted Gaussian mixtures to {rows:,} rows of {columns}, standardised, in {forms}, by EM from several "
    "starts and from splits and merges of neighbouring fits. Blank cells were taken as missing at random, and "
    "variances were bounded below by the recording precision. The criterion dnml is the decomposed normalized "
    "maximum likelihood code length (Yamanishi et al. 2019), with a luckiness code for each cluster that does not "
    "depend on units. That code, dnml-soft (averaged over uncertain labels) and dnml-robust (heavy-tailed "
    "clusters) are extensions in the dnml software. The chosen covariance form was {form}, {mclust} in mclust's terms."
)


@stored("clusters")
@dataclass(frozen=True, eq=False)
class FittedClusters(TableMixture):
    components: GaussianModel
    covariance: str
    noun = NOUN

    def encode(self, table: Table) -> Encoded:
        values = table.measurements(matching_columns(table, self.columns))
        return Encoded(values, ~np.isnan(values))


def analyse(table: Table, choice: Choice, settings: Settings, covariance: str = "auto") -> Result[FittedClusters]:
    chosen, encoded = _measurements(table, choice)
    values, blanks = usable_rows(chosen, encoded)
    forms, form_notes = _forms(covariance, *values.shape)
    _require_room(table, values.shape, forms, max(settings.sizes or [10]))
    family = GaussianClusters(prepare(values)[0], forms, published=settings.criterion == PUBLISHED)
    outcome = search(family, settings)
    form = outcome.fit.size.variant
    model = FittedClusters(chosen.names, in_order_of_size(family.model(outcome.fit), encoded), form)
    memberships = model.memberships(encoded)
    assignment = model.assignment(encoded, memberships, chosen.id)
    methods = _METHODS.format(
        rows=values.shape[1], columns=counted(len(values), "measurement"),
        forms=counted(len(forms), "covariance form"), form=form, mclust=FORMS[form].mclust_name,
    )  # fmt: skip
    selection = selection_of(
        outcome, "clusters", NOUN, settings.seed,
        variant_name="covariance",
        qualifier=f"with {form} covariances" if outcome.k > 1 else "",
        source=table.name,
        reading=[*chosen.account(), *blanks],
        notes=[*assignment.notes, *form_notes, *_coarseness(chosen, encoded)],
        assignment=assignment,
        keys={"covariance": form, "selected": chosen.names, "shares": model.components.shares},
        exhibits=[
            size_sheet(NOUN, model.components.shares, memberships),
            *cluster_exhibits(chosen.names, model.components, encoded.values, memberships),
        ],
        methods=methods,
        references=[references.DNML, references.MULTINOMIAL],
    )  # fmt: skip
    return Result(selection, model, "GaussianMixture", {"covariance": covariance})


def code_length(table: Table, choice: Choice, labels: Any, covariance: str = "auto") -> float:
    """DNML of the rows together with a grouping from anywhere, under the form that codes it shortest."""
    values, groups = outside_labels(labels, _measurements(table, choice)[1])
    points, distinct = prepare(values)
    # Equal rows may carry different labels, so each pair of row and label is counted apart.
    pairs, counts = np.unique(distinct * (k := int(groups.max()) + 1) + groups, return_counts=True)
    points, blocks = points.subset(pairs // k, counts.astype(float)), label_blocks(pairs % k)
    forms, _ = _forms(covariance, *values.shape)
    possible = [FORMS[name] for name in forms if FORMS[name].least_rows(k, len(values)) <= len(groups)]
    if not possible:
        raise InputError(f"{len(groups):,} rows are too few for {k:,} clusters. Merge some of the labels.")
    return min(Labelled(points, form, blocks, k, never_stop()).dnml() for form in possible)


def _measurements(table: Table, choice: Choice) -> tuple[Chosen, Encoded]:
    chosen = choose_columns(table, choice, judge_measurement)
    chosen.require(1, "measurements", "For categories use `dnml classes`, or name the columns with --columns.")
    values = table.measurements(chosen.columns)
    if (
        not (choice.columns or table.is_array)
        and all(column.distinct == 2 for column in chosen.columns)
        and table.rows > 4
    ):
        raise InputError(
            f"Every numeric column of {table.name} has only two values ({listing(chosen.names)}), "
            "so they are categories, not measurements. Use `dnml classes`."
        )
    if redundant := redundant_columns(chosen.names, values):
        values = values[[name not in redundant for name in chosen.names]]
    return chosen.without(redundant), Encoded(values, ~np.isnan(values))


def _forms(covariance: str, columns: int, rows: int) -> tuple[Sequence[str], list[str]]:
    asked = [_ALIASES.get(word, word) for word in str(covariance).lower().replace(" ", "").split(",")]
    if asked != ["auto"]:
        if strange := [name for name in asked if name not in FORMS]:
            raise unknown("covariance", strange[0], ["auto", *FORMS])
        return [name for name in FORMS if name in asked], []
    if columns == 1:
        return ["tied-spherical", "spherical"], []
    if columns > MOST_CORRELATED_COLUMNS:
        note = f"With {columns:,} columns, only covariances without correlations were tried; --covariance tries others."
        return [name for name, form in FORMS.items() if form.structure != CORRELATED], [note] * (rows > columns)
    return list(FORMS), []


def _require_room(table: Table, shape: tuple[int, ...], forms: Sequence[str], most: int) -> None:
    columns, rows = shape
    per_cluster = sum(columns**2 if FORMS[name].structure == CORRELATED else 2 * columns for name in forms)
    require_memory(
        8 * (5 * columns * rows + 3 * most * rows + (30 + most) * most * per_cluster),
        f"Fitting up to {most} clusters to {table.name}",
        "Use fewer columns, rows or clusters, or --covariance diagonal.",
    )


def _coarseness(chosen: Chosen, encoded: Encoded) -> list[str]:
    glance = encoded.values[:, :2000]
    few = [
        name
        for name, values in zip(chosen.names, glance, strict=True)
        if len(np.unique(values)) <= min(7, len(values) / 5)
    ]
    if not few:
        return []
    return [
        f"These columns have very few different values, which can pass for clusters: {listing(few)}. "
        "If they are categories or ratings, use `dnml classes`."
    ]
