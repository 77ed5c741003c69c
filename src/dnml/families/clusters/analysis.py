"""The steps of the analysis that are particular to Gaussian clusters."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dnml.arrays import Flags, Floats, Ints
from dnml.errors import InputError, counted, listing, no_effect, unknown
from dnml.families.clusters.fitted import FittedClusters, counts_of
from dnml.families.clusters.fitting import Attempt, Rows
from dnml.families.clusters.model.learner import PUBLISHED
from dnml.families.clusters.model.streamed import StreamedClusters
from dnml.families.clusters.options import ClusterOptions
from dnml.families.clusters.report import cluster_exhibits
from dnml.interface.request import names_from
from dnml.io.tables.choosing import ColumnSpec, SelectedColumns, choose_columns, judge_measurement
from dnml.io.tables.columns import Column
from dnml.io.tables.kinds import kind_of
from dnml.io.tables.table import Table, named_columns
from dnml.limits import require_categories, require_memory
from dnml.mixture.fitted import Encoded, Items, Memberships, TableMixture, in_order_of_size
from dnml.mixture.model.gaussian.forms import CORRELATED, FORMS
from dnml.mixture.model.gaussian.transform import POWERS
from dnml.mixture.redundancy import redundant_columns
from dnml.mixture.spec import Description, Fitted, MixtureSpec
from dnml.report import references
from dnml.report.certainty import PLAUSIBLE_NATS
from dnml.search.contract import Size
from dnml.search.settings import Settings

MOST_CORRELATED_COLUMNS = 150
"""Past this, covariances with correlations are fitted only on request."""

_ALIASES = {"diag": "diagonal"} | {form.mclust_name.lower(): name for name, form in FORMS.items()}
_METHODS = (
    "We fitted Gaussian mixtures to {rows:,.0f} rows of {columns}, standardised, in {forms}, by EM from several "
    "starts and from splits and merges of neighbouring fits. Blank cells were taken as missing at random, and "
    "variances were bounded below by the recording precision. The criterion dnml is the decomposed normalized "
    "maximum likelihood code length (Yamanishi et al. 2019), with a luckiness code for each cluster that does not "
    "depend on units. That code, dnml-soft (averaged over uncertain labels) and dnml-robust (heavy-tailed clusters) "
    "are extensions in the dnml software. The chosen covariance form was {form}, {mclust} in mclust's terms."
)


@dataclass(frozen=True)
class Clusters(MixtureSpec):
    options: ClusterOptions
    family = "clusters"
    estimator = "GaussianMixture"
    reach = 7.0
    variant_name = "covariance"
    auto_notes_overlap = True

    @cached_property
    def categories(self) -> list[str]:
        return names_from(self.options.categories)

    @cached_property
    def counts(self) -> list[str]:
        return names_from(self.options.counts)

    def suited_to(self, table: Table) -> MixtureSpec:
        """Among named columns, words are categories. Beside them so are codes, and whole numbers from 0 are counts."""
        categories, counts = named_columns(table, self.categories), named_columns(table, self.counts)
        asked = [] if table.is_array else named_columns(table, names_from(self.options.columns))
        named = [column for column in asked if column not in categories + counts]
        words = [column for column in named if not column.is_numeric]
        codes = [
            c for c in named if c.is_numeric and (why := judge_measurement(c, kind_of(c, True))) and not why.is_final
        ]
        if len(words + codes) < len(named):
            categories += words + codes
            tallies = [column for column in named if column not in categories and _is_count(column)]
            counts += tallies if categories and len(words + codes + tallies) < len(named) else []
        options = replace(self.options, categories=[c.name for c in categories], counts=[c.name for c in counts])
        return replace(self, options=options)

    def choose(self, table: Table, choice: ColumnSpec) -> SelectedColumns:
        discrete = [*self.categories, *self.counts]
        chosen = choose_columns(
            table,
            replace(choice, also=discrete),
            lambda c, kind: None if c.name in discrete else judge_measurement(c, kind),
        )
        measured = replace(chosen, columns=[column for column in chosen.columns if column.name not in discrete])
        measured.require(1, "measurements", "For categories use `dnml classes`, or name the columns with --columns.")
        values = table.measurements(measured.columns)
        is_own_choice = not (choice.columns or table.is_array)
        if is_own_choice and table.rows > 4 and all(column.distinct == 2 for column in measured.columns):
            raise InputError(
                f"Every numeric column of {table.name} has only two values ({listing(measured.names)}), "
                "so they are categories, not measurements. Use `dnml classes`."
            )
        for column in filter(self.is_category, chosen.columns):
            require_categories(column.name, column.distinct)
        ordered = sorted(chosen.columns, key=lambda column: self.is_category(column) + 2 * (column.name in self.counts))
        return replace(chosen, columns=ordered).without(redundant_columns(measured.names, values))

    def is_category(self, column: Column) -> bool:
        return column.name in self.categories

    def fit(self, chosen: SelectedColumns, weights: Floats, settings: Settings) -> Fitted:
        rows, items, _ = self._rows(chosen, weights, np.ones(len(weights), bool))
        (m, n), most = (rows.measured, len(rows.weights)), max(settings.sizes or [10])
        per_cluster = sum(m**2 if FORMS[name].structure == CORRELATED else 2 * m for name in rows.forms)
        require_memory(
            8 * (5 * m * n + 3 * most * n + (30 + most) * most * per_cluster),
            f"Fitting up to {most} clusters to {chosen.table.name}",
            "Use fewer columns, rows or clusters, or --covariance diagonal.",
        )
        best, plain = rows.best_attempt(settings, self.options.transforms, self._tries_background(settings.criterion))
        components = in_order_of_size(best.components, rows.transformed(best.transform), rows.weights)
        form = best.outcome.fit.size.variant
        model = FittedClusters(chosen.names, components, form, best.transform, items.keys, items.names)
        return Fitted(
            best.family, best.outcome, model, [*self._cautions(chosen, rows), *self._chosen(chosen, best, plain)]
        )

    def code_length(self, chosen: SelectedColumns, weights: Floats, labels: Ints) -> float:
        rows, _, kept = self._rows(chosen, weights, labels >= 0)
        return rows.code_length(np.unique(labels[kept], return_inverse=True)[1])

    def describe(self, fitted: Fitted, encoded: Encoded, memberships: Memberships) -> Description:
        model = fitted.model
        assert isinstance(model, FittedClusters)
        m = len(model.gaussian.center)
        methods = _METHODS.format(
            rows=fitted.rows, columns=counted(m, "measurement"), mclust=FORMS[model.covariance].mclust_name,
            forms=counted(len(fitted.family.variants), "covariance form"), form=model.covariance,
        )  # fmt: skip
        if len(model.columns) > m:
            methods += " Categories and Poisson counts entered as independent of the other columns within a cluster."
        keys: dict[str, Any] = {"covariance": model.covariance}
        keys["means"] = dict(zip(model.columns, model.means.T, strict=False))
        if self.options.transforms:
            methods += " The code length chose a power or logarithm for each column, Jacobian included."
            keys["powers"] = dict(
                zip(model.columns, model.transform.powers if model.transform else [1.0] * m, strict=False)
            )
        if self._tries_background(fitted.outcome.criterion):
            methods += " The code length chose whether to add a uniform background of outliers."
        if self.options.outliers:
            keys["background"] = max(0.0, round(1 - float(model.components.shares.sum()), 12))
        exhibits = cluster_exhibits(model, encoded.values[:m], memberships)
        return Description(exhibits, [], keys, methods, [references.DNML, references.MULTINOMIAL])

    @property
    def is_plain(self) -> bool:
        return not (self.options.transforms or self.options.outliers or self.categories or self.counts)

    def streamed(self, fitted: Fitted) -> StreamedClusters:
        return StreamedClusters(fitted.family.data, fitted.family.variants, sample=fitted.family.sample)

    def remodelled(self, model: TableMixture, components: Any, size: Size) -> TableMixture:
        return FittedClusters(model.columns, components, size.variant)

    def explains_correlations(self, fitted: Fitted) -> bool:
        return fitted.outcome.k > 1 and FORMS[fitted.outcome.fit.size.variant].structure != CORRELATED

    def qualifier(self, fitted: Fitted) -> str:
        return f"with {fitted.outcome.fit.size.variant} covariances" if fitted.outcome.k > 1 else ""

    def _tries_background(self, criterion: str) -> bool:
        return self.options.outliers and criterion not in ("lsc", PUBLISHED)

    def _rows(self, chosen: SelectedColumns, weights: Floats, wanted: Flags) -> tuple[Rows, Items, Flags]:
        categories = [column for column in chosen.columns if self.is_category(column)]
        counts = [column for column in chosen.columns if column.name in self.counts]
        m, items = len(chosen.columns) - len(categories + counts), Items.of(categories, weights)
        if not m:
            raise InputError("Mixed columns need at least one measurement. For categories alone, use `dnml classes`.")
        values = chosen.table.measurements(chosen.columns[:m])
        if categories or counts:
            answers = np.where(items.answers < 0, np.nan, items.answers)
            values = np.vstack([values, answers, counts_of(chosen.table, counts)])
        kept = wanted & ~np.isnan(values).all(axis=0)
        return (
            Rows(values if kept.all() else values[:, kept], m, items.levels, weights[kept], self._forms(m)),
            items,
            kept,
        )

    def _forms(self, columns: int) -> list[str]:
        asked = [_ALIASES.get(word, word) for word in str(self.options.covariance).lower().replace(" ", "").split(",")]
        if asked != ["auto"]:
            if strange := [name for name in asked if name not in FORMS]:
                raise unknown("covariance", strange[0], ["auto", *FORMS])
            return [name for name in FORMS if name in asked]
        if columns == 1:
            return ["tied-spherical", "spherical"]
        return [
            name for name, form in FORMS.items() if form.structure != CORRELATED or columns <= MOST_CORRELATED_COLUMNS
        ]

    def _cautions(self, chosen: SelectedColumns, rows: Rows) -> list[str]:
        notes, glance = list(self.notes), rows.values[: rows.measured, :2000]
        if self.options.covariance == "auto" and MOST_CORRELATED_COLUMNS < rows.measured < len(rows.weights):
            notes.append("With so many columns, only covariances without correlations were tried; see --covariance.")
        few = [
            name for name, row in zip(chosen.names, glance, strict=False) if len(np.unique(row)) <= min(7, len(row) / 5)
        ]
        if few:
            notes.append(
                f"These columns have very few different values, which can pass for clusters: {listing(few)}. "
                "If they are categories or ratings, use `dnml classes`, or name them with --categories."
            )
        for kind, names in (("categories", self.categories), ("Poisson counts", self.counts)):
            if used := [name for name in names if name in chosen.names]:
                notes.append(f"Taken as {kind}: {listing(used)}.")
        return notes

    def _chosen(self, chosen: SelectedColumns, best: Attempt, plain: Attempt) -> list[str]:
        powers = best.transform.powers if best.transform else np.ones(0)
        taken = [
            f"the {POWERS[power]} of {name}" for name, power in zip(chosen.names, powers, strict=False) if power != 1
        ]
        choices = [listing(taken, 12)] * bool(taken) + ["a background of outliers"] * best.has_background
        is_tried = self._tries_background(criterion := best.outcome.criterion)
        notes = no_effect({"--outliers": self.options.outliers and not is_tried}, f"with the criterion {criterion}")
        if choices:
            saved = f"{plain.length - best.length:,.1f} nats against plain Gaussian clusters (K = {plain.outcome.k})"
            notes.append(f"The code length chose {', and '.join(choices)}. That saves {saved}.")
        elif offered := ["a transform"] * self.options.transforms + ["a background of outliers"] * is_tried:
            notes.append(f"Plain clusters stay: {' or '.join(offered)} saves {PLAUSIBLE_NATS:g} nats at most.")
        return notes


def _is_count(column: Column) -> bool:
    values = column.numbers[~np.isnan(column.numbers)]
    return len(values) > 0 and values.min() == 0 and not (values % 1).any()
