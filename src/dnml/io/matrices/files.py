"""NumPy, SciPy and Matrix Market files."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import mminfo, mmread

from dnml.errors import InputError
from dnml.io.reading import Reading
from dnml.io.sources import format_of, name_of, read_bytes
from dnml.io.spelling import Spelling
from dnml.limits import MOST_CELLS

MATRIX_FORMATS = (".mtx", ".npz", ".npy")


def load_matrix(path: Path) -> Any:
    return parse_matrix(name_of(path), read_bytes(path), format_of(path))


def parse_matrix(name: str, content: bytes, suffix: str) -> Any:
    try:
        if suffix == ".mtx":
            matrix = _matrix_market(content)
        else:
            matrix = (sparse.load_npz if suffix == ".npz" else np.load)(io.BytesIO(content))
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
        longest = max(matrix.shape)
    # The readers promise no class of error for a damaged file, and raise a dozen.
    except Exception as error:
        raise InputError(
            f"{name} is not a valid {suffix} matrix ({error}). Save it again with SciPy or NumPy."
        ) from None
    if longest > MOST_CELLS:
        raise InputError(f"{name} has a side of {longest:,}, and the limit is {MOST_CELLS:,}. Drop what is empty.")
    return matrix


def with_missing_as(filler: float, values: np.ndarray, reading: Reading) -> np.ndarray:
    """`filler` in place of the user's codes for a missing value."""
    if not reading.missing or values.dtype.kind not in "iuf":
        return values
    codes = Spelling(reading.decimal or ".", reading.missing).missing_numbers
    return np.where(np.isin(values, codes), filler, values)


def _matrix_market(content: bytes) -> Any:
    content = re.sub(rb"\A\s*%+", b"%%", content) + b"\n"
    # SciPy allocates what the header announces. A symmetric file lists only half of that.
    rows, columns, entries, _, _, symmetry = mminfo(io.BytesIO(content))
    if entries > 2 * len(content):
        raise ValueError(f"it announces {entries:,} entries and holds fewer")
    # SciPy's compiled reader crashes on each of these.
    if b"\0" in content:
        raise ValueError("it holds bytes that are not text")
    if not rows or not columns or (symmetry != "general" and rows != columns):
        raise ValueError(f"it announces {rows:,} rows and {columns:,} columns of a {symmetry} matrix")
    return mmread(io.BytesIO(content))
