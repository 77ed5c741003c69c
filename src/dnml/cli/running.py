"""Around every analysis: progress while it runs, and its result when it has ended."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dnml.errors import InputError
from dnml.interface.options import SEARCH, OutputOptions, SearchOptions
from dnml.search.settings import Progress, Settings

if TYPE_CHECKING:
    from dnml.interface.result import Result


def deliver(
    family: str,
    analyse: "Callable[[Settings], Result[Any]]",
    file: Path,
    output: OutputOptions,
    search: SearchOptions = SEARCH,
    **columns: Sequence[str],
) -> None:
    """`columns` are the estimator's arguments that name columns, for the saved model."""
    from rich.console import Console

    from dnml.interface.checkpoints import ProgressFolder
    from dnml.interface.folder import write_folder
    from dnml.report.terminal import say, show

    settings = search.settings()
    check_folder(output.out, file)
    store = ProgressFolder(output.out, family, _tell) if output.out else None
    with announcing_compilation(), _progress_bar() as progress:
        result = analyse(replace(settings, progress=progress, store=store))
    arguments = {
        "n_components": settings.sizes,
        "criterion": settings.criterion,
        "random_state": settings.seed,
        "n_init": settings.starts,
        **{name: list(names) for name, names in columns.items() if names},
    }
    result = replace(result, parameters={**arguments, **result.parameters})
    console = Console(width=None if sys.stdout.isatty() else 160)
    folder = output.out and write_folder(result, output.out)
    if store and not result.selection.is_partial:
        store.clear()
    if output.json:
        print(json.dumps(result.selection.to_dict(), allow_nan=False))
        return
    show(result.selection, console)
    if folder:
        console.print()
        say(console, [f"Wrote {folder / 'report.html'}, with the tables, figures and model beside it."])


def check_folder(folder: Path | None, file: Path) -> None:
    """Before the work, not after it."""
    from dnml.interface.folder import OUTPUT_FILES
    from dnml.io.atomic import staged

    if folder is None:
        return
    if not next(path for path in (folder, *folder.absolute().parents) if path.exists()).is_dir():
        raise InputError(f"--out takes a folder, and {folder} is a file or lies under one.")
    if file.resolve() in [(folder / name).resolve() for name in OUTPUT_FILES]:
        raise InputError(f"Writing to {folder} would replace the input, {file}. Choose another folder.")
    if folder.exists():
        with staged(folder):
            pass


@contextmanager
def announcing_compilation() -> Iterator[None]:
    from dnml.numerics.kernel import on_first_compilation

    with on_first_compilation(lambda: _tell("Compiling for this machine. This happens once, and takes a moment.")):
        yield


def _tell(news: str) -> None:
    print(news, file=sys.stderr)


@contextmanager
def _progress_bar() -> Iterator[Callable[[Progress], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    parts = [progress.TextColumn("{task.description}"), progress.BarColumn(), progress.TimeElapsedColumn()]
    with progress.Progress(*parts, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading", total=None)
        yield lambda at: bar.update(task, description=f"{at.stage} {at.k}", completed=at.k, total=at.last + 1)
