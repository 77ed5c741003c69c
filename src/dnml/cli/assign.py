"""`dnml assign`."""

import json
import sys
from pathlib import Path

from dnml.cli.running import announcing_compilation, check_folder
from dnml.interface.options import OUTPUT, READ, Input, OutputOptions, ReadOptions


def assign(
    model: Path,
    file: Input,
    /,
    *,
    id: str | None = None,
    output: OutputOptions = OUTPUT,
    read: ReadOptions = READ,
) -> None:
    """Apply a saved model to new data. Prints CSV, or with --out writes assignments.csv.

    Parameters
    ----------
    model
        A model.dnml file, or the folder that holds one.
    file
        New data of the kind that the model was fitted to. Columns are matched by name.
    id
        The column that names the rows.
    """
    from dnml.errors import InputError
    from dnml.interface.result import load_result
    from dnml.io.atomic import staged
    from dnml.report.selection import strict_json
    from dnml.report.spreadsheets import write_assignment

    check_folder(output.out, file)
    if output.out and (output.out / "result.json").exists():
        raise InputError(f"{output.out} holds a fit, whose assignments.csv would be replaced. Choose another folder.")
    fitted = load_result(model).model
    with announcing_compilation():
        assignment = fitted.assign(file, read.reading(), id)
    if output.out:
        with staged(output.out) as scratch:
            write_assignment(assignment, scratch / "assignments.csv")
    if output.json:
        print(json.dumps(assignment.to_dict() | strict_json({"values": assignment.values, "notes": assignment.notes})))
        return
    for note in assignment.notes:
        print(f"Note: {note}", file=sys.stderr)
    if output.out:
        print(f"Wrote {output.out / 'assignments.csv'}.")
    else:
        write_assignment(assignment, sys.stdout.buffer)
