"""A Selection with its fitted model, and the file that holds them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from dnml.errors import InputError
from dnml.interface.archive import read_archive, write_archive
from dnml.records import stored
from dnml.report.assignment import Assignment
from dnml.report.selection import Selection
from dnml.report.summary import Noun
from dnml.search.outcome import Outcome

M = TypeVar("M")


@stored("result")
@dataclass(frozen=True, eq=False)
class Result(Generic[M]):
    selection: Selection
    model: M
    """A stored record whose `assign(file, reading, id_name)` gives an Assignment for new data.

    If it was fitted to a table, its `columns` are the names that it needs.
    """
    estimator: str
    """The public class that `dnml.load` returns."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """Every option as it was requested, by its name in Python."""
    by_part: Callable[[], Iterable[Assignment]] | None = None
    """For a table too large to hold, in place of the Selection's assignment. It is not saved."""
    files: Mapping[str, Callable[[Path], None]] | None = None
    """Further files for `--out`: by name, what writes one to a path. They are not saved."""


def selection_of(outcome: Outcome[Any], family: str, noun: Noun, seed: int, **description: Any) -> Selection:
    """`description` holds further fields of the Selection. Its notes follow the search's own."""
    notes = [*outcome.notes, *description.pop("notes", ())]
    return Selection(
        family, noun, outcome.k, outcome.criterion, outcome.choices, outcome.table, seed, outcome.variants,
        notes=notes, is_partial=outcome.is_partial, resampling=outcome.resampling, deviances=outcome.deviances,
        **description,
    )  # fmt: skip


def save_result(result: Result[Any], path: Path) -> None:
    selection = result.selection
    if selection.assignment:
        # Rows x groups numbers would dwarf the model, and `dnml assign` gives them again.
        selection = replace(selection, assignment=replace(selection.assignment, values={}))
    write_archive(path, selection.family, replace(result, selection=selection, by_part=None, files=None))


def load_result(path: Path) -> Result[Any]:
    """From the file, or the folder that holds it."""
    result = read_archive(path / "model.dnml" if path.is_dir() else path)
    if not isinstance(result, Result):
        raise InputError(f"{path} is not a saved dnml model. Name a model.dnml file.")
    return result
