"""From options, as an estimator or a command has them, to what the layers below take."""

from collections.abc import Iterable
from dataclasses import fields, replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from dnml.interface.declaring import Names
from dnml.interface.options import Choosing, Columns, FileCommand
from dnml.io.reading import Reading
from dnml.io.tables.choosing import ColumnSpec
from dnml.io.tables.missing_codes import codes_from
from dnml.io.tables.table import Recalled
from dnml.search.settings import Settings, sizes_from

Seed = int | np.random.RandomState | np.random.Generator | None


def settings_of(options: Choosing) -> Settings:
    given = vars(options)
    return Settings(
        sizes_from(given.get("n_components")), options.criterion, given.get("n_init"), seed_from(options.random_state),
        options.n_jobs, given.get("n_folds"), resamples=given.get("resamples"), scheduler=given.get("scheduler"),
        time_limit=given.get("time_limit"),
    )  # fmt: skip


def columns_of(options: Columns) -> ColumnSpec:
    return ColumnSpec(names_from(options.columns), names_from(options.ignore), getattr(options, "id", None))


def reading_of(options: FileCommand) -> Reading:
    given = {field.name: getattr(options, field.name) for field in fields(Reading)}
    return replace(Reading(**given), missing=codes_from(names_from(options.missing)))


def requested(options: Any) -> dict[str, Any]:
    """Every option as it was asked for, in a form that can be saved."""
    return {field.name: plain(getattr(options, field.name)) for field in fields(options)}


def plain(value: Any) -> Any:
    if isinstance(value, Iterable) and not isinstance(value, str | dict | tuple):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def seed_from(random_state: Seed) -> int:
    """One integer, which the result records, so that any run can be repeated."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    return int(random_state) if isinstance(random_state, Integral) else random_state


def names_from(names: Names) -> list[str]:
    """Whole numbers stand for the columns of an array."""
    listed = [] if names is None else [names] if isinstance(names, str) else names
    return [
        f"x{name}" if isinstance(name, Integral) else name if isinstance(name, Recalled) else str(name)
        for name in listed
    ]
