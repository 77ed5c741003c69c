"""Which columns separate the groups. Our extension."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from dnml.arrays import Flags, Floats, Ints
from dnml.errors import counted, listing
from dnml.io.tables.choosing import SelectedColumns
from dnml.io.tables.columns import Column
from dnml.mixture.model.columnwise import category_length, measurement_lengths
from dnml.mixture.spec import Description, MixtureSpec
from dnml.report.exhibits import Cell, ReportTable
from dnml.search.settings import Settings

_SCREENED_ROWS = 5_000
_FIRST_SIZES = (2, 3, 6, 12, 24, 48)
_MOST_FITS = 40
_METHODS = (
    "Variables were selected together with the number of groups, by a stepwise search for the set whose mixture saves "
    "the most nats over one group, after paying to name the set; the others were coded as common to all groups."
)


def blank_cells(spec: MixtureSpec, columns: Sequence[Column]) -> Flags:
    return np.array([c.categories.codes < 0 if spec.is_category(c) else np.isnan(c.numbers) for c in columns])


def savings(spec: MixtureSpec, columns: Sequence[Column], weights: Floats, labels: Ints) -> Floats:
    """The nats that knowing each row's group saves on each column by itself. Rows labelled -1 are left out."""
    rows = np.flatnonzero(labels >= 0)
    weights, labels, saved = weights[rows], labels[rows], np.zeros(len(columns))
    one = np.zeros_like(labels)
    are_categories = np.array([spec.is_category(column) for column in columns])
    for j in np.flatnonzero(are_categories).tolist():
        if (codes := columns[j].categories.codes[rows]).max() > 0:
            saved[j] = category_length(codes, one, weights) - category_length(codes, labels, weights)
    measured = np.flatnonzero(~are_categories)
    for part in np.array_split(measured, 1 + len(measured) * len(rows) // 2_000_000):
        values = np.array([columns[j].numbers[rows] for j in part]).reshape(len(part), len(rows))
        if (seen := ~np.isnan(values).all(axis=1)).any():
            lengths = [measurement_lengths(values[seen], groups, weights) for groups in (one, labels)]
            saved[part[seen]] = lengths[0] - lengths[1]
    return saved


def ranking(
    spec: MixtureSpec, offered: SelectedColumns, chosen: SelectedColumns, weights: Floats, labels: Ints
) -> Description:
    if labels.max() < 1:
        return Description()
    saved, used = savings(spec, offered.columns, weights, labels), set(chosen.names)
    ranked = {offered.columns[j].name: float(saved[j]) for j in np.argsort(-saved, kind="stable")}
    rows: list[list[Cell]] = [[name, nats, "yes" if name in used else "no"] for name, nats in ranked.items()]
    width = 2 if len(used) == len(rows) else 3
    caption = "The nats that knowing a row's group saves on each column by itself. Below 0, it does not separate them."
    header, rows = ["column", "nats saved", "selected"][:width], [row[:width] for row in rows]
    return Description(
        [ReportTable("variables", "Which columns matter", header, rows, caption, ",.1f")], keys={"savings": ranked}
    )


def select_columns(
    spec: MixtureSpec, offered: SelectedColumns, weights: Floats, settings: Settings
) -> tuple[SelectedColumns, Description]:
    search = _Stepwise(spec, offered, weights, settings)
    order = _screened(spec, offered.columns).tolist()
    for size in sorted({min(size, len(order)) for size in _FIRST_SIZES}):
        search.follow_savings(frozenset(order[:size]))
    search.follow_savings(frozenset([0, *order[:3]]))
    search.polish()
    kept = search.best()
    if search.gains[kept] <= 0:
        return offered, Description(notes=["No set of columns separates any groups, so none was left out."])
    chosen = search.narrowed(kept)
    note = f"Selected {len(kept):,} of {counted(len(order), 'column')}: {listing(chosen.names, 12)}."
    return chosen, Description(notes=[note], methods=_METHODS)


class _Stepwise:
    def __init__(self, spec: MixtureSpec, offered: SelectedColumns, weights: Floats, settings: Settings) -> None:
        self._spec, self._offered, self._weights = spec, offered, weights
        sizes = settings.sizes and tuple(sorted({1, *settings.sizes}))
        self._settings = replace(settings, sizes=sizes, criterion="dnml-soft", folds=None, resamples=None)
        self.gains: dict[frozenset[int], float] = {}
        self._savings: dict[frozenset[int], Floats] = {}

    def best(self) -> frozenset[int]:
        return max(self.gains, key=self.gains.__getitem__)

    def narrowed(self, kept: frozenset[int]) -> SelectedColumns:
        names = self._offered.names
        return self._offered.without({name: "not selected" for j, name in enumerate(names) if j not in kept})

    def follow_savings(self, kept: frozenset[int]) -> None:
        """Refit on the columns that the last grouping pays for, until they stay the same."""
        while self._try(kept):
            kept = frozenset(np.flatnonzero(self._savings[kept] > math.log(len(self._offered.columns))).tolist())

    def polish(self) -> None:
        """Drop the weakest members or add the strongest outsiders, for as long as that helps."""
        while True:
            kept = self.best()
            order = np.argsort(-self._savings[kept], kind="stable").tolist()
            inside, outside = [j for j in order if j in kept], [j for j in order if j not in kept]
            moves: Iterable[frozenset[int]] = [
                *(kept - {j} for j in inside[:-4:-1]),
                *(kept | {j} for j in outside[:2]),
                kept - set(inside[-2:]),
            ]
            if not any(self._try(move) and self.best() == move for move in moves):
                return

    def _try(self, kept: frozenset[int]) -> bool:
        """Whether this was a new set, and has now been scored."""
        if not kept or kept in self.gains or len(self.gains) >= _MOST_FITS:
            return False
        # Mixed columns need a measurement among them, and those come first.
        kept_kinds = {self._spec.is_category(self._offered.columns[j]) for j in kept}
        if self._spec.is_category(self._offered.columns[0]) not in kept_kinds:
            return False
        chosen, columns = self.narrowed(kept), self._offered.columns
        fitted = self._spec.fit(chosen, self._weights, self._settings)
        labels = fitted.model.memberships(fitted.model.encode(chosen.table)).labels
        naming = math.log(len(columns) * math.comb(len(columns), len(kept)))
        # The other columns cost the same under any K, so the saving on these is the saving on all.
        self.gains[kept] = fitted.outcome.table[0].scores["dnml-soft"] - fitted.length - naming
        self._savings[kept] = savings(self._spec, columns, self._weights, labels)
        # One group pays for a correlation with every idle column, which would make such columns look like a gain.
        is_idle = self._savings[kept][list(kept)] <= math.log(len(columns))
        if is_idle.any() and self._spec.explains_correlations(fitted):
            self.gains[kept] = -math.inf
        return True


def _screened(spec: MixtureSpec, columns: Sequence[Column]) -> Ints:
    """Columns in order of promise. Groups make columns depend on each other, and measurements non-Gaussian."""
    rows = slice(None, None, 1 + len(columns[0].cells) // _SCREENED_ROWS)
    features, owners, promise = [], [], np.zeros(len(columns))
    for j, column in enumerate(columns):
        if spec.is_category(column):
            codes = column.categories.codes[rows]
            own = [np.where(codes < 0, np.nan, codes == code) for code in range(min(6, len(column.categories.keys)))]
        else:
            own = [column.numbers[rows]]
        for values in (values for values in own if len(np.unique(values[~np.isnan(values)])) > 1):
            features.append(standard := np.nan_to_num((values - np.nanmean(values)) / np.nanstd(values)))
            owners.append(j)
            if not spec.is_category(column):
                flatness = min(0.0, float(np.mean(standard**4)) - 3)
                promise[j] = len(standard) * (min(1.0, np.mean(standard**3) ** 2) / 6 + flatness**2 / 24)
    matrix, owner = np.array(features), np.array(owners)
    strongest = np.zeros(len(columns))
    for part in np.array_split(np.arange(len(matrix)), 1 + len(matrix) // 500):
        squares = (matrix[part] @ matrix.T) ** 2 / matrix.shape[1] * (owner[part, None] != owner)
        np.maximum.at(strongest, owner[part], squares.max(axis=1))
    return np.argsort(-(promise + strongest), kind="stable")
