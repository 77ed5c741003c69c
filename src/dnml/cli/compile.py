"""Compiling: all at once by `dnml compile`, or as a first run needs it.

The compiler holds a lock for its whole process, so only further processes help. They meet in numba's cache.
"""

import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing import get_context

from dnml.errors import unknown
from dnml.registry import FAMILIES, part_of
from dnml.search.settings import Settings


def compile_families(*commands: str) -> None:
    """
    Parameters
    ----------
    commands
        Only these, such as clusters. By default all.
    """
    if strange := [name for name in commands if name not in FAMILIES]:
        raise unknown("command", strange[0], list(FAMILIES))
    names = list(dict.fromkeys(commands or FAMILIES))
    with ProcessPoolExecutor(min(Settings().threads, len(names)), get_context("spawn")) as pool:
        for name in pool.map(_rehearsed, names):
            print(f"dnml {name} is ready.", flush=True)


@contextmanager
def announcing_compilation(head_start: str | None = None) -> Iterator[None]:
    """If anything inside has to be compiled, says so, and runs the module `head_start` beside it."""
    from dnml.numerics.kernel import on_first_compilation

    def begin() -> None:
        print("Compiling for this machine. This happens once, and takes a moment.", file=sys.stderr)
        if head_start:
            # Whatever it fails to compile is compiled here as usual.
            quiet = subprocess.DEVNULL
            helper = subprocess.Popen([sys.executable, "-Pm", head_start], stdin=quiet, stdout=quiet, stderr=quiet)
            at_end.enter_context(helper)
            at_end.callback(helper.kill)

    with ExitStack() as at_end, on_first_compilation(begin):
        yield


def _rehearsed(family: str) -> str:
    part_of(family, "rehearsal").rehearse()
    return family
