"""The command line. Commands load only when called, so `--help` imports neither numba nor scikit-learn."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial

from cyclopts import App, CycloptsError, Parameter

from dnml.cli.assign import AssignOptions, assign
from dnml.cli.commands import command_of
from dnml.cli.report import ReportOptions, rewrite
from dnml.cli.running import interrupt, run_family
from dnml.errors import InputError
from dnml.registry import FAMILIES, part_of
from dnml.version import __version__

BAD_INPUT = 2
BY_SIGNAL = 128
_QUESTIONS = {name: listed.question for name, listed in FAMILIES.items()} | {
    "assign": "Apply a saved model to new data. Prints CSV, or with --out writes assignments.csv.",
    "report": "Write a result's files again, with names for its groups or at another level. Nothing is fitted.",
}


def _command(name: str, arguments: Sequence[str]) -> Callable[..., None]:
    if name == "report":
        return command_of(ReportOptions, rewrite, folder="A folder that --out wrote.")
    if name == "assign":
        model = "A model.dnml file, or the folder that holds one."
        file = "New data of the kind that the model was fitted to. Columns are matched by name."
        return command_of(AssignOptions, assign, model=model, file=file)
    kind = part_of(name, "options").CommandOptions
    file = f"{' '.join(kind.__doc__.split())} - is standard input."
    return command_of(kind, partial(run_family, name, arguments), file=file)


def run(arguments: Sequence[str]) -> int:
    """The exit status of `dnml ARGUMENTS`."""
    app = App(
        name="dnml",
        help="How many groups, factors or variables do your data support? An answer by minimum description length.",
        version=__version__,
        default_parameter=Parameter(negative=(), show_default=False),
        suppress_keyboard_interrupt=False,
        result_action="return_value",
    )
    for place, (name, question) in enumerate(_QUESTIONS.items()):
        # Only the command that is named needs its options.
        command = _command(name, arguments) if name in arguments else lambda: None
        app.command(command, name=name, help=question, sort_key=place)
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except (InputError, CycloptsError) as error:
        print(f"dnml: {error}", file=sys.stderr)
        return BAD_INPUT
    except MemoryError:
        print("dnml: The machine ran out of memory. Use fewer rows or columns, or a smaller --k.", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt as stop:
        print("dnml: Interrupted.", file=sys.stderr)
        return BY_SIGNAL + (stop.args[0] if stop.args else signal.SIGINT)
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Imports make a million objects and no garbage. Collecting among them takes a fifth of a short run.
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, interrupt)
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os._exit(0)
    if status > BY_SIGNAL or any(thread.name.startswith("dnml") for thread in threading.enumerate()):
        # A worker may be deep in the compiler or in an abandoned task, and Python would wait for it.
        os._exit(status)
    gc.freeze()
    sys.exit(status)
