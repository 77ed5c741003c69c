"""`dnml dependencies`."""

from pathlib import Path
from typing import Any

from dnml.families.dependencies.analysis import analyse
from dnml.families.dependencies.options import CommandOptions
from dnml.interface.request import columns_of, reading_of
from dnml.interface.result import Result
from dnml.io.matrices.matrix import chosen_matrix, read_numbers
from dnml.search.settings import Settings


def run(file: Path, options: CommandOptions, settings: Settings) -> Result[Any]:
    source = read_numbers(file, reading_of(options))
    return analyse(chosen_matrix(source, columns_of(options), shapes=()), options, settings)
