"""From predictors and a target to the result."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dnml.arrays import Ints
from dnml.errors import InputError, counted, unknown
from dnml.families.regress.encoding import encoded
from dnml.families.regress.fitted import FittedRegression
from dnml.families.regress.inputs import Inputs, Target, inputs_of, target_of
from dnml.families.regress.report import describe
from dnml.families.regress.search import LNML_LASSO, METHODS, MIXTURE, TWO_PART, ULNML, solve
from dnml.interface.result import Result, selection_of
from dnml.io.tables.choosing import ColumnSpec
from dnml.io.tables.table import Table
from dnml.limits import require_rows
from dnml.report.references import LNML_GRADIENT, ULNML_BOUND
from dnml.report.selection import Noun
from dnml.search.path import with_resampled_rows
from dnml.search.settings import Settings
from dnml.search.workers import one_blas_thread

NOUN = Noun("variable", "variables")

_PAID = (
    "The criterion two-part is the length of a code that names a subset of the variables and the size of their "
    "coefficients, and then sends the target under a Gaussian prior on the coefficients. It extends the luckiness "
    "NML approach of Miyaguchi and Yamanishi (2018) by paying for the penalties, and is part of the dnml software."
)
_METHODS = {
    MIXTURE: _PAID,
    TWO_PART: _PAID,
    ULNML: "Each coefficient's ridge penalty minimises the bound uLNML (Miyaguchi and Yamanishi 2018).",
    LNML_LASSO: "The lasso's penalty minimises luckiness NML, by stochastic gradient (Miyaguchi et al. 2017).",
}


def analyse_table(
    table: Table, target: str | None, choice: ColumnSpec, categories: Sequence[str], method: str, settings: Settings
) -> Result[FittedRegression]:
    if target is None:
        raise InputError(f"Name the column to predict with --target, such as --target {table.columns[-1].name!r}.")
    require_rows(table.name, table.rows, 2)
    column = table.column(target)
    inputs = inputs_of(table, replace(choice, reserved={column.name: "the target"}), categories)
    inputs = replace(inputs, ids=None) if inputs.ids is column else inputs
    return analyse(inputs, target_of(table, column), method, settings)


def analyse(inputs: Inputs, target: Target, method: str, settings: Settings) -> Result[FittedRegression]:
    if (method := MIXTURE if method == "auto" else method) not in METHODS:
        raise unknown("method", method, METHODS)
    rows = np.flatnonzero(~np.isnan(target.values))
    require_rows(f"The target {target.name!r}", len(rows), 3, "Use more data.")
    y, centre, unit = target.values[rows], 0.0, 1.0
    if not target.classes:
        centre, unit = float(y.mean()), float(np.ptp(y) * (y / np.ptp(y)).std())
    y, log_unit = (y - centre) / unit, None if target.classes else math.log(unit)
    values = inputs.values if len(rows) == len(target.values) else inputs.values[:, rows]

    def choose(part: Ints) -> int:
        own = y[part] if target.classes else y[part] - y[part].mean()
        return (
            solve(encoded(inputs, values[:, part])[1], own, log_unit, method, settings).outcome.k if np.ptp(own) else 0
        )

    # Small factorisations lose time to threads, and one thread keeps the answer the same on any number of cores.
    with one_blas_thread():
        encoding, design, notes = encoded(inputs, values)
        solution = solve(design, y, log_unit, method, settings)
        estimate = solution.predicting()
        outcome = with_resampled_rows(solution.outcome, len(rows), settings, choose)
    variables, inclusion = np.unique(encoding.owners), np.zeros(len(values))
    inclusion[variables] = solution.inclusion
    selected = variables[list(outcome.fit.variables)]
    model = FittedRegression(encoding, estimate, centre, unit, target.classes, selected, inclusion)
    assignment = model.assignment(inputs.values, (), inputs.ids)
    exhibits, keys = describe(model, solution, target, next(iter(assignment.values.values())))
    if left_out := len(target.values) - len(rows):
        notes.append(f"Left out of the fit, but predicted: {counted(left_out, 'row')} with a blank target.")
    if solution.is_exact:
        notes.append("The selected variables fit the target exactly. Check that it was not computed from them.")
    if is_averaged := estimate is not solution.selected:
        notes.append(
            "Other subsets, or many small effects, are plausible too, so predictions average over them and use more "
            f"than the selected variables. --method {TWO_PART} predicts from these alone."
        )
    if method == ULNML and 2 * len(design.x) > len(rows):
        notes.append(
            "With this many columns for the rows, ulnml keeps useless ones: it does not pay for its penalties."
        )
    kind = "logistic" if target.classes else "linear"
    methods = f"We fitted {kind} regressions of {target.name} on {design.variables:,} variables in {len(rows):,} rows. "
    selection = selection_of(
        outcome, "regress", NOUN, settings.seed,
        source=inputs.source, reading=inputs.account, notes=notes, assignment=assignment, exhibits=exhibits,
        qualifier=f"for {target.name}, by {kind} regression",
        keys={"method": method, **keys, "averaged": is_averaged},
        methods=methods + _METHODS[method],
        references=[LNML_GRADIENT if method == LNML_LASSO else ULNML_BOUND],
    )  # fmt: skip
    return Result(selection, model, "SparseRegression", {"method": method})
