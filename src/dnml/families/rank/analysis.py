"""From a table or a matrix to the result, for any of the six models."""

from dataclasses import replace

import numpy as np

from dnml.errors import InputError, counted, listing, unknown
from dnml.families.rank.cca import find_cca
from dnml.families.rank.fitted import Finding, FittedRank, check_values
from dnml.families.rank.model.principal import EQUAL, UNEQUAL
from dnml.families.rank.motifs import find_motifs
from dnml.families.rank.nonnegative import GAUSSIAN, POISSON, find_parts
from dnml.families.rank.options import MODELS, RankOptions
from dnml.families.rank.pca import find_pca
from dnml.families.rank.tiles import find_tiles
from dnml.interface.request import columns_of, names_from
from dnml.interface.result import Result, selection_of
from dnml.io.matrices.matrix import Matrix, as_table, chosen_matrix, matching_matrix
from dnml.io.tables.table import Table, named_columns
from dnml.limits import require_rows
from dnml.report.summary import Noun
from dnml.search.settings import Settings
from dnml.search.workers import one_blas_thread

NOUN = Noun("factor", "factors")
_NOISES = {"pca": (EQUAL, UNEQUAL), "nmf": (GAUSSIAN, POISSON), "tensor": (GAUSSIAN, POISSON)}


def analyse(
    source: Table | Matrix, options: RankOptions, settings: Settings, second: Matrix | None = None
) -> Result[FittedRank]:
    """`second` is a second view that is no part of `source`."""
    is_tensor = isinstance(source, Matrix) and source.values.ndim > 2
    model = options.model or ("tensor" if is_tensor else "cca" if names_from(options.second_view) else "pca")
    _check_options(options, model, source.name, is_tensor, bool(second or names_from(options.second_view)))
    matrix, second = _views(source, options, model, second)
    check_values(matrix, model)
    with one_blas_thread():
        finding = find_cca(matrix, second, settings) if second else _find(matrix, model, options, settings)
    selection = selection_of(
        finding.outcome, "rank", NOUN, settings.seed,
        source=matrix.name, reading=matrix.account, notes=finding.notes, qualifier=finding.qualifier,
        variant_name="noise", assignment=finding.fitted.assignment(matrix), keys={"model": model, **finding.keys},
        exhibits=finding.exhibits, methods=finding.methods, references=finding.references, reach=finding.reach,
    )  # fmt: skip
    return Result(selection, finding.fitted, MODELS[model])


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
    source: Table | Matrix, options: RankOptions, model: str, second: Matrix | None
) -> tuple[Matrix, Matrix | None]:
    choice = columns_of(options)
    if names := names_from(options.second_view):
        source = as_table(source)
        second = matching_matrix(source, [column.name for column in named_columns(source, names)])
        choice = replace(choice, reserved=dict.fromkeys(second.columns, "the second view"))
    return chosen_matrix(source, choice, model == "boolean"), second


def _find(matrix: Matrix, model: str, options: RankOptions, settings: Settings) -> Finding:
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
            finding = find_pca(matrix, used, options.noise, settings)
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
