"""NumPy, SciPy and Matrix Market files."""

import io
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import mmread

from dnml.errors import InputError
from dnml.io.sources import format_of, name_of, read_bytes
from dnml.limits import MOST_CELLS

MATRIX_FORMATS = {".mtx": mmread, ".npz": sparse.load_npz, ".npy": np.load}
_DAMAGE = (ValueError, KeyError, OSError, EOFError, TypeError, AttributeError, OverflowError, zipfile.BadZipFile)


def load_matrix(path: Path) -> Any:
    name, suffix, content = name_of(path), format_of(path), io.BytesIO(read_bytes(path))
    try:
        matrix = MATRIX_FORMATS[suffix](content)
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
