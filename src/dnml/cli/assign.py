"""`dnml assign`."""

import json
import sys
from pathlib import Path

from dnml.cli.compile import announcing_compilation
from dnml.cli.running import bounded, check_folder
from dnml.interface.declaring import option, options
from dnml.interface.options import FileCommand
from dnml.search.settings import Settings


@options
class AssignOptions(FileCommand):
    out: Path | None = option(None, "Write assignments.csv into this folder.")
    time_limit: float | None = option(None, "Seconds after which to give up.")


def assign(model: Path, file: Path, given: AssignOptions) -> None:
    from dnml.errors import InputError
    from dnml.interface.request import reading_of
    from dnml.interface.result import load_result
    from dnml.io.atomic import staged
    from dnml.report.relabelling import as_shown
    from dnml.report.spreadsheets import write_assignment
    from dnml.report.summary import strict_json

    check_folder(given.out, file)
    if given.out and (given.out / "result.json").exists():
        raise InputError(f"{given.out} holds a fit, whose assignments.csv would be replaced. Choose another folder.")
    saved = load_result(model)
    late = "The time limit passed before the rows were assigned. Allow more time with --time-limit."
    with announcing_compilation(), bounded(Settings(time_limit=given.time_limit), late):
        assignment = as_shown(saved.selection, saved.model.assign(file, reading_of(given), given.id), is_new=True)
    if given.out:
        with staged(given.out) as scratch:
            write_assignment(assignment, scratch / "assignments.csv")
    if given.json:
        print(json.dumps(assignment.to_dict() | strict_json({"values": assignment.values, "notes": assignment.notes})))
        return
    for note in assignment.notes:
        print(f"Note: {note}", file=sys.stderr)
    if given.out:
        print(f"Wrote {given.out / 'assignments.csv'}.")
    else:
        write_assignment(assignment, sys.stdout.buffer)
