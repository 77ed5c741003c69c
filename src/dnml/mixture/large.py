"""The steps that a table larger than memory adds to an analysis."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from dnml.errors import InputError
from dnml.interface.request import names_from
from dnml.io.tables.choosing import SelectedColumns
from dnml.io.tables.columns import Column
from dnml.io.tables.partitions import Partitions, Sampled
from dnml.mixture.fitted import TableMixture, in_order_of_size
from dnml.mixture.spec import Fitted, MixtureSpec
from dnml.report.assignment import Assignment
from dnml.search.contract import CROSS_VALIDATION
from dnml.search.settings import Settings
from dnml.search.workers import OutOfTime


def require_plain(whole: Partitions, spec: MixtureSpec, settings: Settings, is_weighted: bool) -> None:
    needs_rows = (
        settings.folds or settings.resamples or settings.criterion in (CROSS_VALIDATION, "lsc", "dnml-published")
    )
    options = spec.options
    related = [*names_from(options.covariates), *names_from(options.outcomes), *names_from(options.compare)]
    if needs_rows or is_weighted or options.select_variables or related or not spec.is_plain:
        raise InputError(
            f"{whole.name} is too large to hold in memory ({whole.rows:,} rows), and is read a part at a time. That "
            "allows --k, --criterion, --covariance and the choice of columns; for other options, use a sample of it."
        )


def on_all_rows(
    spec: MixtureSpec, fitted: Fitted, chosen: SelectedColumns, sample: Sampled, settings: Settings
) -> Fitted:
    sampled, outcome, whole = fitted.model, fitted.outcome, sample.whole
    parts = [partial(_values, sampled, whole, number) for number in range(len(whole.loaders))]
    try:
        fitted = spec.over_all_parts(fitted, parts, whole.rows, settings)
    except OutOfTime:
        late = "The time limit passed before all rows were read, so this answer is partial: it is the sample's."
        fitted = replace(fitted, outcome=replace(outcome, notes=[late, *outcome.notes], is_partial=True))
    encoded = sampled.encode(chosen.table)
    values = encoded.values[:, encoded.usable]
    components = in_order_of_size(fitted.model.components, values, sample.stands_for[encoded.usable])
    added = f", and {sample.added:,} that a first fit could not account for" * bool(sample.added)
    note = (
        f"The fit table and the estimates come from all {whole.rows:,} rows. The starts, pictures, group sizes and any "
        f"standard errors come from a random {sample.rows - sample.added:,} of them{added}. "
        "--out writes every row's group."
    )
    model = replace(fitted.model, components=components)
    return replace(fitted, model=model, notes=[*fitted.notes, note], all_rows=whole.rows)


def assignments_by_part(model: TableMixture, whole: Partitions, ids: Column | None) -> Iterator[Assignment]:
    first = 1
    for number in range(len(whole.loaders)):
        part = whole.part(number)
        encoded = model.encode(part)
        assignment = model.assignment(encoded, model.memberships(encoded), ids and part.column(ids.name))
        yield replace(assignment, first=first)
        first += part.rows


def _values(model: TableMixture, whole: Partitions, number: int) -> Any:
    encoded = model.encode(whole.part(number))
    return encoded.values if encoded.usable.all() else encoded.values[:, encoded.usable]
