"""AnnData objects and .h5ad files: a row per cell or sample, and a column per gene."""

import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from dnml.errors import InputError
from dnml.io.tables.columns import Column
from dnml.io.tables.table import Table, unique_names
from dnml.limits import require_cells

ANNOTATED = ".h5ad"


def is_annotated(data: Any) -> bool:
    return "anndata" in sys.modules and isinstance(data, sys.modules["anndata"].AnnData)


def read_annotated(path: Path) -> Table:
    try:
        import anndata
    except ImportError:
        raise InputError(f"Reading {path.name} needs an extra: pip install 'dnml[anndata]'") from None
    try:
        with warnings.catch_warnings(action="ignore"):
            data = anndata.read_h5ad(path, backed="r")
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check the name and the folder.") from None
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path.name} is not a valid .h5ad file ({error}). Save it again.") from None
    try:
        return annotated_table(data, path.name)
    finally:
        data.file.close()


def annotated_table(data: Any, name: str) -> Table:
    """The rows' names, then X. Of the rows' annotations, the categories follow, as text that is kept out of a fit."""
    if data.X is None:
        raise InputError(f"{name} has no matrix X. Put the measurements there.")
    require_cells(name, *data.shape)
    values = data.X[:]
    values = np.asarray(values.toarray() if hasattr(values, "toarray") else values, float, order="F")
    notes = {
        "id": data.obs_names,
        **{str(title): data.obs[title] for title in data.obs if data.obs[title].dtype.kind not in "fiu"},
    }
    texts = [
        pl.Series([None if blank else str(cell) for cell, blank in zip(own, own.isna(), strict=True)], dtype=pl.String)
        for own in notes.values()
    ]
    names = unique_names([*map(str, data.var_names), *notes])
    columns = [Column(title, cells) for title, cells in zip(names, [*map(pl.Series, values.T), *texts], strict=True)]
    ids, annotations = columns[values.shape[1]], [_Annotation(c.name, c.cells) for c in columns[values.shape[1] + 1 :]]
    return Table(name, [ids, *columns[: values.shape[1]], *annotations])


class _Annotation(Column):
    """Cluster numbers from an earlier analysis are words too."""

    is_numeric = False
