"""`dnml changes`."""

from pathlib import Path
from typing import Any

from dnml.families.changes.analysis import analyse
from dnml.families.changes.options import CommandOptions
from dnml.interface.request import reading_of
from dnml.interface.result import Result
from dnml.io.tables.files import read_table
from dnml.search.settings import Settings


def run(file: Path, options: CommandOptions, settings: Settings) -> Result[Any]:
    return analyse(read_table(file, reading_of(options)), options, settings)
