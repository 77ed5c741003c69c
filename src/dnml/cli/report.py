"""`dnml report`."""

import csv
from dataclasses import replace
from pathlib import Path

from dnml.cli.running import check_folder, present
from dnml.errors import InputError
from dnml.interface.declaring import option, options
from dnml.interface.options import Telling


def _parse_names(given: tuple[str, ...]) -> list[str]:
    """As a line of a CSV file, so that quotes keep a comma."""
    return [name for line in given for name in next(csv.reader([" ".join(line.split())], skipinitialspace=True), [])]


@options
class ReportOptions(Telling):
    _heading = "Output"
    names: list[str] | None = option(
        None, "A name for each group of the level shown, from group 0 on.", typed=tuple[str, ...], parse=_parse_names,
        syntax="""Such as a,b,c or '"Yes, often",Never'. An empty text takes the names away.""",
    )  # fmt: skip
    level: int | None = option(None, "Show the level with this many groups: one of the result's levels.")
    json: bool = option(False, "Print one JSON object and nothing else.")


def rewrite(folder: Path, given: ReportOptions) -> None:
    from dnml.interface.folder import write_folder
    from dnml.interface.result import load_result
    from dnml.report.relabelling import relabelled

    result = load_result(folder)
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Name the folder that --out wrote.")
    check_folder(folder, folder)
    result = replace(result, selection=relabelled(result.selection, given.names, given.level))
    present(result.selection, given, write_folder(result, folder))
