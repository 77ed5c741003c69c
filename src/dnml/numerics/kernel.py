"""The one way that this package compiles a loop."""

import re
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from types import ModuleType
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import typeof_impl

from dnml.numerics.linking import PlainLoops, Translator

P = ParamSpec("P")
R = TypeVar("R")

# Reordered sums let loops vectorise. Full fastmath would also break tests for NaN and infinity.
# Each caller reorders its own copy of a kernel. Unless that copy is inlined, the one that runs is whichever was loaded
# first, and a first run rounds differently from the next.
_OPTIONS: dict[str, Any] = {
    "nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}, "forceinline": True,
    "no_cfunc_wrapper": True, "pipeline_class": PlainLoops,
}  # fmt: skip
_LINKED: dict[str, Any] = {"pipeline_class": Translator, "no_cpython_wrapper": True}
_SIMD = str(Path(__file__).with_name("simd.py"))


class Kernel:
    """A call from Python gets machine code. A call from another kernel gets code to link."""

    __qualname__: str

    def __init__(self, function: Callable[..., Any], stamp: int) -> None:
        update_wrapper(self, function)
        self.kernel_stamp, self.is_inlined = stamp, True
        function.__qualname__ += f"_{stamp:08x}"
        try:
            self.compiled = numba.njit(cache=True, **_OPTIONS)(function)
        except RuntimeError:
            warnings.warn(
                "dnml has no writable folder for compiled code and will compile on every run. "
                "Set NUMBA_CACHE_DIR to a folder that you can write to.",
                stacklevel=1,
            )
            self.compiled = numba.njit(**_OPTIONS)(function)

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)

    def __reduce__(self) -> str:
        return self.__qualname__

    @cached_property
    def inside_kernels(self) -> Any:
        options: dict[str, Any] = {**_OPTIONS, **_LINKED, "forceinline": self.is_inlined}
        return numba.njit(**options)(self.compiled.py_func)


typeof_impl.register(Kernel)(lambda value, context: typeof_impl(value.inside_kernels, context))


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first call, release the GIL, and keep the machine code on disk."""
    # numba checks only a kernel's own file for edits. Its cache files carry the qualified name,
    # so a stamp there retires a kernel when a constant or a kernel that its file imports changes.
    source = _source(function.__code__.co_filename)
    stamp = zlib.crc32((source + _source(__file__) + _source(_SIMD)).encode())
    for name, value in list(function.__globals__.items()):
        if isinstance(value, ModuleType):
            value = tuple(vars(value).get(used) for used in re.findall(rf"{re.escape(name)}\.([A-Za-z]\w*)", source))
        if not name.startswith("__"):
            stamp = zlib.crc32(_frozen_in(value), stamp)
    return cast(Callable[P, R], Kernel(function, stamp))


def subroutine(function: Callable[P, R]) -> Callable[P, R]:
    """A long kernel that others call from several places. It is never inlined, so it is built once and rounds alike."""
    cast(Kernel, built := kernel(function)).is_inlined = False
    return built


@contextmanager
def on_first_compilation(announce: Callable[[], None]) -> Iterator[None]:
    """Calls `announce` once if, inside the block, a kernel is compiled and not just loaded from disk."""
    once = cache(announce)

    class Listener(event.Listener):
        def on_start(self, event: Any) -> None:
            once()

        def on_end(self, event: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


def _frozen_in(value: object) -> bytes:
    """What compiled code keeps of a global."""
    if isinstance(value, tuple):
        return b",".join(map(_frozen_in, value))
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, int | float | str | np.generic):
        return repr(value).encode()
    return str(getattr(value, "__dict__", {}).get("kernel_stamp", "")).encode()


@cache
def _source(path: str) -> str:
    return Path(path).read_text("utf-8")
