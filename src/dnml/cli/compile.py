"""`dnml compile`."""

from concurrent.futures import ProcessPoolExecutor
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
    # The compiler holds a lock for its whole process, so threads would not help.
    with ProcessPoolExecutor(min(Settings().threads, len(names)), get_context("spawn")) as pool:
        for name in pool.map(_rehearsed, names):
            print(f"dnml {name} is ready.", flush=True)


def _rehearsed(family: str) -> str:
    part_of(family, "rehearsal").rehearse()
    return family
