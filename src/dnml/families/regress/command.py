"""`dnml regress`."""

from pathlib import Path
from typing import Any

from dnml.families.regress.analysis import analyse, split_table
from dnml.families.regress.options import CommandOptions
from dnml.interface.request import reading_of
from dnml.interface.result import Result
from dnml.io.tables.files import read_table
from dnml.search.settings import Settings


def run(file: Path, options: CommandOptions, settings: Settings) -> Result[Any]:
    return analyse(*split_table(read_table(file, reading_of(options)), options.target, options), options, settings)
