"""`dnml rank`."""

from pathlib import Path
from typing import Any

from dnml.families.rank.analysis import analyse
from dnml.families.rank.options import CommandOptions
from dnml.interface.request import reading_of
from dnml.interface.result import Result
from dnml.io.matrices.matrix import read_numbers
from dnml.search.settings import Settings


def run(file: Path, options: CommandOptions, settings: Settings) -> Result[Any]:
    return analyse(read_numbers(file, reading_of(options)), options, settings)
