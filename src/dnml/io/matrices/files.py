"""NumPy, SciPy and Matrix Market files."""

import io
import re
import zipfile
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
_DAMAGE = (ValueError, LookupError, OSError, EOFError, TypeError, AttributeError, OverflowError, zipfile.BadZipFile)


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
    except _DAMAGE as error:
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
    # In single precision a code such as -99.9 is another number.
    return np.where(
        np.isin(values, np.array(codes, values.dtype if values.dtype.kind == "f" else float)), filler, values
    )


def _matrix_market(content: bytes) -> Any:
    content = re.sub(rb"\A\s*%+", b"%%", content) + b"\n"
    # SciPy allocates what the header announces. A symmetric file lists only half of that.
    if (entries := mminfo(io.BytesIO(content))[2]) > 2 * len(content):
        raise ValueError(f"it announces {entries:,} entries and holds fewer")
    return mmread(io.BytesIO(content))
