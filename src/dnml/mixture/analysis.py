"""The analysis of a table by a mixture, from choosing its columns to describing its groups."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.errors import InputError, counted, listing
from dnml.interface.request import columns_of, names_from
from dnml.interface.result import Result, selection_of
from dnml.io.tables.choosing import SelectedColumns, matching_columns
from dnml.io.tables.partitions import Sampled
from dnml.io.tables.table import Table, named_columns
from dnml.mixture.comparing import compare
from dnml.mixture.exploring import described, with_hints
from dnml.mixture.fitted import Memberships, TableMixture
from dnml.mixture.large import assignments_by_part, on_all_rows, require_plain
from dnml.mixture.misfits import with_misfits
from dnml.mixture.model.criteria import relative_entropy
from dnml.mixture.relating import relate
from dnml.mixture.spec import Description, Fitted, MixtureSpec
from dnml.mixture.variables import blank_cells, ranking, select_columns
from dnml.mixture.weights import Weights, weights_of
from dnml.report.exhibits import Cell, ReportTable
from dnml.search.settings import Settings
from dnml.search.workers import one_blas_thread


def analyse_mixture(spec: MixtureSpec, table: Table, weighting: Any, settings: Settings) -> Result[TableMixture]:
    """`weighting` names a column, holds a weight per row, or is None."""
    table = spec.as_read(table)
    spec, options = spec.suited_to(table), spec.options
    weights = weights_of(table, weighting, options.weight_kind)
    spec.require_testable(weights)
    whole = table.whole if isinstance(table, Sampled) else None
    if whole:
        require_plain(whole, spec, settings, weighting is not None)
    offered, rows = _offered(spec, table, weighting, weights)
    chosen, positive = offered, weights.values[rows]
    with one_blas_thread():
        if options.select_variables:
            chosen, selecting = select_columns(spec, offered, positive, settings)
        fitted = spec.tested(spec.fit(chosen, positive, settings), weights, settings)
        if isinstance(table, Sampled):
            if richer := with_misfits(fitted.model, table, settings):
                table, positive = richer, np.ones(richer.rows)
                offered, rows = _offered(spec, table, None, Weights(positive))
                chosen = offered
                fitted = spec.fit(chosen, positive, settings)
            fitted, weights = on_all_rows(spec, fitted, chosen, table, settings), Weights(table.stands_for)
        model, doubt = fitted.model, spec.doubt(fitted)
        encoded = model.encode(table)
        memberships = model.memberships(encoded)
        assignment = model.assignment(encoded, memberships, chosen.id and table.column(chosen.id.name))
        parts = [
            Description(
                notes=[
                    *fitted.notes,
                    *(() if whole else assignment.notes),
                    *_overlap(fitted, memberships, weights.values),
                ],
                keys={"selected": chosen.names},
            ),
            _sizes(model, memberships, weights.values),
            spec.describe(fitted, encoded, memberships),
            _wording(chosen),
            ranking(spec, offered, chosen, positive, memberships.labels[rows]),
            *([selecting] if options.select_variables else []),
            Description(methods=weights.account),
            relate(table, options, model.noun, memberships, weights.values),
            *(
                compare(spec, chosen, positive, model.noun, memberships.labels[rows], column)
                for column in named_columns(chosen.table, names_from(options.compare))
            ),
        ]
    description, advice = sum(parts, Description()), f"{weights.account} {weights.advice}".strip()
    # Points and levels count all rows, and `chosen` has only those with weight.
    everyone = replace(
        chosen, columns=matching_columns(table, chosen.names), id=chosen.id and table.column(chosen.id.name)
    )
    description = replace(description, exhibits=with_hints(description.exhibits, everyone, bool(whole)))
    hierarchy = None if whole else spec.hierarchy(fitted, encoded, weights.values)
    selection = selection_of(
        fitted.outcome, spec.family, spec.noun(fitted), settings.seed,
        hierarchy=hierarchy and described(hierarchy, fitted.outcome.k, model.noun, everyone, weights.values),
        variant_name=spec.variant_name,
        qualifier=spec.qualifier(fitted),
        reach=spec.reach,
        doubt=doubt,
        source=table.name,
        reading=[*chosen.account(), *filter(None, [advice, "" if whole else _blanks(spec, chosen)])],
        assignment=None if whole else assignment,
        **vars(description),
    )  # fmt: skip
    by_part = partial(assignments_by_part, model, whole, chosen.id) if whole else None
    return Result(selection, model, spec.estimator, spec.implied, by_part)


def mixture_code_length(spec: MixtureSpec, table: Table, weighting: Any, labels: Any) -> float:
    """DNML of the rows together with a grouping from anywhere. Every distinct label is a group."""
    weights, given = weights_of(table, weighting, spec.options.weight_kind), np.asarray(labels)
    if given.shape != (table.rows,):
        raise InputError(f"labels must have one entry for each of the {table.rows:,} rows; got {given.shape}.")
    spec = spec.suited_to(table := spec.as_read(table))
    chosen, rows = _offered(spec, table, weighting, weights)
    numbered = np.unique(given[rows].astype(str), return_inverse=True)[1]
    return spec.code_length(chosen, weights.values[rows], numbered)


def _offered(spec: MixtureSpec, table: Table, weighting: Any, weights: Weights) -> tuple[SelectedColumns, Ints]:
    """The columns that suit and have no other job, on the rows that have any weight."""
    rows, options = np.flatnonzero(weights.values), spec.options
    jobs = {"a covariate": options.covariates, "an outcome": options.outcomes, "for comparison": options.compare}
    reserved = {column.name: job for job, names in jobs.items() for column in named_columns(table, names_from(names))}
    reserved |= {weighting: "weights"} if isinstance(weighting, str) else {}
    choice = replace(columns_of(options), reserved=reserved)
    return spec.choose(table if len(rows) == table.rows else table.take(rows), choice), rows


def _blanks(spec: MixtureSpec, chosen: SelectedColumns) -> str:
    blank = blank_cells(spec, chosen.columns)
    counts = np.count_nonzero(blank[:, ~blank.all(axis=0)], axis=1)
    worst = [f"{chosen.names[j]} {counts[j]:,}" for j in np.argsort(-counts, kind="stable") if counts[j]]
    if not worst:
        return ""
    return f"{counted(int(counts.sum()), 'cell is', 'cells are')} blank, and handled by the model: {listing(worst, 5)}."


def _overlap(fitted: Fitted, memberships: Memberships, weights: Floats) -> list[str]:
    outcome, chances, weights = fitted.outcome, memberships.probabilities, weights * (memberships.labels >= 0)
    doubt = -float(weights @ (chances * np.log(np.maximum(chances, 1e-300))).sum(axis=1))
    if (entropy := relative_entropy(doubt, float(weights.sum()), chances.shape[1])) > 0.8:
        return []
    fewer = " and ".join(name for name in ("dnml", "icl") if outcome.choices.get(name, outcome.k) < outcome.k)
    why = f" That is why {fewer} found fewer: a criterion of that kind counts only distinct groups." * bool(fewer)
    return [f"The {fitted.model.noun.many} overlap (entropy {entropy:.2f}), so many rows' labels are uncertain.{why}"]


def _wording(chosen: SelectedColumns) -> Description:
    rows: list[list[Cell]] = [[column.name, column.description] for column in chosen.columns if column.description]
    sheet = ReportTable("wording", "The columns in the file's own words", ["column", "label"], rows, in_terminal=False)
    return Description([sheet] if rows else [])


def _sizes(model: TableMixture, memberships: Memberships, weights: Floats) -> Description:
    noun, shares = model.noun, model.components.shares
    rows: list[list[Cell]] = []
    for group, share in enumerate(shares.tolist()):
        own = memberships.labels == group
        size = float(weights[own].sum())
        rows.append([group, round(size), share, float(weights[own] @ memberships.probabilities[own, group]) / size])
    header = [noun.one, "rows", "share", "average posterior"]
    caption = f"Rows by most probable {noun.one}, the model's share, and how sure its rows are on average."
    caption += " Rows count by their weights." * bool(np.ptp(weights))
    sheet = ReportTable("sizes", f"Sizes of the {noun.many}", header, rows, caption, ".3f")
    return Description([sheet], keys={"shares": shares, "average_posteriors": [row[3] for row in rows]})
