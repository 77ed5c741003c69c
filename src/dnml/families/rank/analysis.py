"""From a table or a matrix to the result, for any of the six models."""

from dataclasses import replace
from typing import Any

import numpy as np

from dnml.errors import InputError, counted, listing, unknown
from dnml.families.rank.cca import find_cca
from dnml.families.rank.fitted import Finding, FittedRank, check_values
from dnml.families.rank.model.principal import EQUAL, UNEQUAL
from dnml.families.rank.motifs import find_motifs
from dnml.families.rank.nonnegative import GAUSSIAN, POISSON, find_parts
from dnml.families.rank.options import MODELS, RankOptions
from dnml.families.rank.pca import find_pca
from dnml.families.rank.questionnaire import Scales, background_columns, correlation_matrix, in_numbers, scales_of
from dnml.families.rank.ranks import POLYCHORIC
from dnml.families.rank.tiles import find_tiles
from dnml.interface.request import columns_of, names_from
from dnml.interface.result import Result, selection_of
from dnml.io.matrices.matrix import Matrix, as_table, chosen_matrix, matching_matrix
from dnml.io.tables.choosing import ColumnSpec
from dnml.io.tables.table import Table, named_columns
from dnml.limits import require_rows
from dnml.mixture.weights import Weights, weights_of
from dnml.numerics.rotation import TURNS
from dnml.report.summary import Noun
from dnml.search.settings import Settings
from dnml.search.workers import one_blas_thread

NOUN = Noun("factor", "factors")
_NOISES = {"pca": (EQUAL, UNEQUAL), "nmf": (GAUSSIAN, POISSON), "tensor": (GAUSSIAN, POISSON)}


def analyse(
    source: Table | Matrix, options: RankOptions, settings: Settings, second: Matrix | None = None,
    weighting: Any = None,
) -> Result[FittedRank]:  # fmt: skip
    """`second` is a second view that is no part of `source`. `weighting` names a column, or holds a weight per row."""
    is_tensor = isinstance(source, Matrix) and source.values.ndim > 2
    model = options.model or ("tensor" if is_tensor else "cca" if names_from(options.second_view) else "pca")
    _check_options(options, model, source.name, is_tensor, bool(second or names_from(options.second_view)))
    weighting = options.weights if weighting is None else weighting
    _check_pca_options(options, model, weighting is not None)
    with one_blas_thread():
        if model == "pca" and (given := correlation_matrix(source, options, options.n)):
            matrix, assignment = given[0], None
            finding = find_pca(matrix, np.arange(len(matrix.columns)), options, settings, None, given[1])
        else:
            matrix, finding = _from_rows(source, model, options, settings, second, weighting)
            assignment = finding.fitted.assignment(matrix)
    selection = selection_of(
        finding.outcome, "rank", NOUN, settings.seed,
        source=matrix.name, reading=matrix.account, notes=finding.notes, qualifier=finding.qualifier,
        variant_name="noise", assignment=assignment, keys={"model": model, **finding.keys},
        exhibits=finding.exhibits, methods=finding.methods, references=finding.references, reach=finding.reach,
        score_turn=np.eye(finding.outcome.k) if finding.score_turn is None else finding.score_turn,
    )  # fmt: skip
    return Result(selection, finding.fitted, MODELS[model])


def _from_rows(
    source: Table | Matrix, model: str, options: RankOptions, settings: Settings, second: Matrix | None, weighting: Any
) -> tuple[Matrix, Finding]:
    choice, weights = columns_of(options), None
    scales: Scales = {}
    if isinstance(weighting, str):
        source = as_table(source)
        choice = replace(choice, reserved={source.column(weighting).name: "weights"})
    if weighting is not None:
        weights = weights_of(
            source if isinstance(source, Table) else source.values.shape[0], weighting, options.weight_kind
        )
    if model == "pca" and isinstance(source, Table):
        left_out = named_columns(source, choice.ignore)
        offered = [
            column for column in named_columns(source, choice.columns) or source.columns if column not in left_out
        ]
        source = in_numbers(source, scales := scales_of(offered))
        if not choice.columns:
            choice = replace(choice, reserved={**background_columns(source), **choice.reserved})
    matrix, second = _views(source, choice, options, model, second)
    check_values(matrix, model)
    fitted_rows = matrix
    if weights:
        matrix = replace(matrix, account=[*matrix.account, f"{weights.account} {weights.advice}".strip()])
        rows = np.flatnonzero(weights.values)
        fitted_rows, weights = (
            replace(matrix, values=matrix.values[rows]),
            weights._replace(values=weights.values[rows]),
        )
    finding = find_cca(matrix, second, settings) if second else _find(fitted_rows, model, options, settings, weights)
    return matrix, replace(finding, fitted=replace(finding.fitted, scales=scales or None))


def _check_pca_options(options: RankOptions, model: str, is_weighted: bool) -> None:
    for name, known in (("rotation", TURNS), ("correlations", ("pearson", POLYCHORIC))):
        if getattr(options, name) not in known:
            raise unknown(f"kind of {name} named", getattr(options, name), known)
    of_rows = {"--weights": is_weighted, "--correlations": options.correlations == POLYCHORIC}
    of_pca = {**of_rows, "--rotation": options.rotation != "varimax", "--n": options.n is not None}
    if model != "pca" and (flags := [flag for flag, is_given in of_pca.items() if is_given]):
        raise InputError(f"{flags[0]} is for PCA only. Leave it out, or use --model pca.")
    if options.n is not None and (flags := [flag for flag, is_given in of_rows.items() if is_given]):
        raise InputError(f"{flags[0]} needs the rows, and --n is for a matrix of their correlations. Leave one out.")


def _check_options(options: RankOptions, model: str, name: str, is_tensor: bool, has_views: bool) -> None:
    if model not in MODELS:
        raise unknown("model", model, MODELS)
    if options.noise not in (known := ["auto", *_NOISES.get(model, ())]):
        raise unknown(f"noise for {model} named", options.noise, known)
    if model == "tensor" and not is_tensor:
        raise InputError(f"{name} is a matrix, and a tensor needs 3 or more modes, as a .npy file. Use --model nmf.")
    if model != "tensor" and is_tensor:
        raise InputError(f"{name} is a tensor, and {model} takes a matrix. Use --model tensor.")
    if (model == "cca") != has_views:
        raise InputError("--model cca and --second-view go together: name the second view's columns, as in a,b or a:f.")


def _views(
    source: Table | Matrix, choice: ColumnSpec, options: RankOptions, model: str, second: Matrix | None
) -> tuple[Matrix, Matrix | None]:
    if names := names_from(options.second_view):
        source = as_table(source)
        second = matching_matrix(source, [column.name for column in named_columns(source, names)])
        choice = replace(choice, reserved=dict.fromkeys(second.columns, "the second view"))
    return chosen_matrix(source, choice, model == "boolean"), second


def _find(matrix: Matrix, model: str, options: RankOptions, settings: Settings, weights: Weights | None) -> Finding:
    n, d, notes = matrix.values.shape[0], len(matrix.columns), []
    if model != "tensor":
        require_rows(matrix.name, n, 3)
    used = np.arange(d) if model == "tensor" else np.flatnonzero(matrix.varies())
    if len(used) < 2 and model != "tensor":
        raise InputError(
            f"{matrix.name} has {counted(len(used), 'column')} whose values vary (n_features = {len(used)}), and at "
            "least 2 are needed. Choose others with --columns."
        )
    if len(used) < d:
        constant = listing(np.delete(np.array(matrix.columns, object), used))
        notes.append(f"Constant or empty, and so in no factor: {constant}.")
    if blanks := int(np.isnan(matrix.stored).sum()):
        notes.append(f"Fitted to the observed cells, with {counted(blanks, 'blank')}.")
    if model == "tensor":
        notes += _tensor_notes(matrix)
    match model:
        case "pca":
            finding = find_pca(matrix, used, options, settings, weights, None)
        case "convolutive":
            finding = find_motifs(matrix, used, options.max_width, settings)
        case "boolean":
            finding = find_tiles(matrix, used, settings)
        case _:
            finding = find_parts(matrix, used, options.noise, settings)
    return replace(finding, notes=[*notes, *finding.notes])


def _tensor_notes(matrix: Matrix) -> list[str]:
    """Measured tensors dip below 0 by noise, so only values that are plainly signed are refused."""
    seen = matrix.stored[~np.isnan(matrix.stored)]
    if not len(seen) or not np.ptp(seen):
        raise InputError(f"Every value of {matrix.name} is the same, so it has no factors to find.")
    if -seen[seen < 0].sum() > seen[seen > 0].sum() / 2:
        matrix.refuse(matrix.stored < 0, "Too many values are negative for a non-negative model", "Shift the data.")
    return [f"Taken as noise: {counted(below, 'negative value')}."] if (below := int((seen < 0).sum())) else []
