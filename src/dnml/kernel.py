"""The one way that this package compiles a loop."""

import warnings
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")

# Reordered sums let loops vectorise. Full fastmath would also break tests for NaN and infinity.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first call, release the GIL, and keep the machine code on disk."""
    # numba checks only a kernel's own file for edits. Its cache files carry the qualified name,
    # so a stamp there retires a caller when a kernel that it imports changes.
    stamp = _checksum(function.__code__.co_filename)
    for name in function.__code__.co_names:
        stamp = zlib.crc32(str(getattr(function.__globals__.get(name), "kernel_stamp", "")).encode(), stamp)
    function.__qualname__ += f"_{stamp:08x}"
    compiled: Any
    try:
        compiled = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:
        warnings.warn(
            "dnml has no writable folder for compiled code and will compile on every run. "
            "Set NUMBA_CACHE_DIR to a folder that you can write to.",
            stacklevel=1,
        )
        compiled = numba.njit(**_OPTIONS)(function)
    compiled.kernel_stamp = stamp
    return cast(Callable[P, R], compiled)


@cache
def _checksum(path: str) -> int:
    return zlib.crc32(Path(path).read_bytes())
