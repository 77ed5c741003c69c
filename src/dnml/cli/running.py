"""Around every analysis: progress while it runs, and its result when it has ended."""

import _thread
import json
import os
import shlex
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dnml.cli.compile import announcing_compilation
from dnml.errors import InputError
from dnml.registry import head_start_of, part_of
from dnml.search.settings import Progress, Settings

if TYPE_CHECKING:
    from dnml.report.selection import Selection


def run_family(family: str, arguments: Sequence[str], file: Path, given: Any) -> None:
    # Imports take a second or two, and the user's clock is running.
    began = time.monotonic()
    from dnml.interface.checkpoints import ProgressFolder
    from dnml.interface.folder import write_folder
    from dnml.interface.request import requested, settings_of
    from dnml.report.invocation import Invocation

    analyse, settings = part_of(family, "command").run, replace(settings_of(given), began=began)
    for path in (file, *(value for name, value in vars(given).items() if isinstance(value, Path) and name != "out")):
        check_folder(given.out, path)
    store = ProgressFolder(given.out, family, _tell) if given.out else None
    compiling = announcing_compilation(head_start_of(family) if settings.threads > 1 else None)
    with compiling, _progress_bar() as progress, bounded(settings) as on_search:
        result = analyse(file, given, replace(settings, progress=progress, store=store, on_search=on_search))
    # Where the result goes, and how it is shown, is no part of the model.
    asked = {name: value for name, value in requested(given).items() if name not in ("out", "json", "verbose")}
    checksums = _checksums(file, given) if given.out else ()
    run = Invocation(shlex.join(["dnml", *arguments]), False, list(asked), checksums, str(given.out or ""))
    result = replace(result, selection=replace(result.selection, run=run), parameters={**asked, **result.parameters})
    folder = given.out and write_folder(result, given.out)
    if store and not result.selection.is_partial:
        store.clear()
    present(result.selection, given, folder)


def present(selection: "Selection", given: Any, folder: Path | None) -> None:
    from rich.console import Console

    from dnml.report.terminal import say, show

    if given.json:
        print(json.dumps(selection.to_dict(), allow_nan=False))
        return
    console = Console(width=None if sys.stdout.isatty() else 160)
    show(selection, console, given.verbose, folder=shlex.quote(str(folder)) if folder else "")
    say(console, [f"Wrote {folder / 'report.html'}, with the tables, figures and model."] if folder else [])


def _checksums(file: Path, given: Any) -> list[tuple[str, str]]:
    """Of the input, and of each file that an option names."""
    from dnml.io.checksums import checksum_of
    from dnml.io.sources import STANDARD_INPUT

    values = [each for own in vars(given).values() for each in (own if isinstance(own, list) else [own])]
    paths = [Path(own) for own in values if isinstance(own, Path | str) and Path(own).suffix and os.path.isfile(own)]
    inputs = [path for path in dict.fromkeys([file, *paths]) if path != STANDARD_INPUT]
    return [(checksum, str(path)) for path in inputs if (checksum := checksum_of(path, without=given.out))]


def check_folder(folder: Path | None, file: Path) -> None:
    """Before the work, not after it."""
    from dnml.interface.folder import OUTPUT_FILES, require_writable

    if folder is None:
        return
    require_writable(folder)
    if file.resolve() in [(folder / name).resolve() for name in OUTPUT_FILES]:
        raise InputError(f"Writing to {folder} would replace the input, {file}. Choose another folder.")


@contextmanager
def bounded(settings: Settings, message: str = "") -> Iterator[Callable[[], None] | None]:
    """Holds reading and preparing to the time limit. It gives the call by which the search takes over."""
    if not settings.time_limit or threading.current_thread() is not threading.main_thread():
        yield None
        return
    from dnml.search.clock import NothingFinished, is_overdue
    from dnml.search.workers import PATIENCE_SECONDS

    is_searching, is_late, began = threading.Event(), threading.Event(), time.monotonic()

    def watch() -> None:
        while not is_searching.wait(PATIENCE_SECONDS):
            if is_overdue(settings.deadline, began):
                is_late.set()
                return _thread.interrupt_main(signal.SIGTERM)

    before = signal.signal(signal.SIGTERM, interrupt)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield is_searching.set
    except KeyboardInterrupt:
        if is_late.is_set():
            raise NothingFinished(message) from None
        raise
    finally:
        is_searching.set()
        signal.signal(signal.SIGTERM, before)


def interrupt(number: int, frame: object) -> None:
    """Ends a run as Ctrl-C does: finished sizes are kept, and scratch files are removed."""
    raise KeyboardInterrupt(number)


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
