"""Sizes past which a job is refused before it starts. docs/limits.md states them."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from dnml.arrays import Floats
from dnml.errors import InputError, counted

MOST_BYTES = 4_000_000_000
MOST_CELLS = 500_000_000
MOST_CATEGORIES = 1_000
LARGEST_NORM, SMALLEST_SIZE = 1e154, 1e-150
"""Past these, a sum of squares is no longer a floating-point number."""

_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def memory() -> int:
    """In bytes: the machine's, or the limit of a container or batch job if that is less."""
    limits = [psutil.virtual_memory().total]
    with suppress(OSError):
        for _, controllers, group in (line.split(":", 2) for line in _OWN_GROUPS.read_text().splitlines()):
            if controllers in ("", "memory"):
                name, own = "memory.limit_in_bytes" if controllers else "memory.max", Path(group.lstrip("/"))
                # A limit binds all the groups under it. Inside a container, only the top one is there.
                for place in (own, *own.parents):
                    with suppress(OSError, ValueError):
                        limits.append(int((_GROUPS / controllers / place / name).read_text()))
    return min(limits)


def require_memory(needed: float, job: str, remedy: str) -> None:
    """Refuse a `job` whose estimate, in bytes, is more than this machine has."""
    if needed > (total := memory()):
        raise InputError(
            f"{job} would need about {needed / 1e9:,.1f} GB of memory, "
            f"and this machine has {total / 1e9:,.1f} GB. {remedy}"
        )


def require_magnitude(name: str, values: Floats, columns: Sequence[str] = ()) -> None:
    """Of (rows, columns) values. If they have another shape, or `columns` names none, all are judged together."""
    by_column = values.ndim == 2 and bool(columns)
    axis = 0 if by_column else None
    sizes = np.atleast_1d(np.fmax(np.fmax.reduce(values, axis, initial=0), -np.fmin.reduce(values, axis, initial=0)))
    # New data may well be tiny where those of the fit were not.
    extreme = (sizes > LARGEST_NORM / max(1, values.size) ** 0.5) | (
        (sizes > 0) & (sizes < SMALLEST_SIZE * bool(columns))
    )
    if extreme.any():
        place = f"Column {columns[int(extreme.argmax())]!r} of {name}" if by_column else name
        raise InputError(
            f"{place} has values of size {sizes[extreme.argmax()]:.0e}, too extreme to compute with. "
            "Change the units, or take logarithms. If that is a code for a missing value, declare it with --missing."
        )


def require_categories(column: str, count: int) -> None:
    if count > MOST_CATEGORIES:
        raise InputError(
            f"Column {column!r} has {count:,} different values, and the limit is {MOST_CATEGORIES:,} categories "
            "per item. Merge its values, or leave it out with --ignore."
        )


def require_cells(name: str, rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"{name} has {rows:,} rows of {columns:,} columns, and the limit is {MOST_CELLS:,} cells. "
            "Keep only the rows and columns that you need."
        )


def require_rows(
    name: str, rows: int, least: int, remedy: str = "If the samples are in columns, add --transpose."
) -> None:
    if rows < least:
        # scikit-learn's checks look for the word "sample".
        found = f"{counted(rows, 'row')} of data ({counted(rows, 'sample')})"
        raise InputError(f"{name} has {found}, and at least {least} are needed. {remedy}")
