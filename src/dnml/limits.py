"""Sizes past which a job is refused before it starts. docs/limits.md states them."""

import psutil

from dnml.errors import InputError, counted

MOST_BYTES = 4_000_000_000
MOST_CELLS = 500_000_000
MOST_CATEGORIES = 1_000


def require_memory(needed: float, job: str, remedy: str) -> None:
    """Refuse a `job` whose estimate, in bytes, is more than this machine has."""
    total = psutil.virtual_memory().total
    if needed > total:
        raise InputError(
            f"{job} would need about {needed / 1e9:,.1f} GB of memory, "
            f"and this machine has {total / 1e9:,.1f} GB. {remedy}"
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
