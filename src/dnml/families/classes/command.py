"""`dnml classes`."""

from functools import partial
from pathlib import Path
from typing import Any

from dnml.families.classes.analysis import Classes
from dnml.families.classes.options import CommandOptions
from dnml.interface.request import reading_of
from dnml.interface.result import Result
from dnml.io.tables.files import read_table_or_sample
from dnml.mixture.analysis import analyse_mixture
from dnml.search.pool import map_on_workers
from dnml.search.settings import Settings


def run(file: Path, options: CommandOptions, settings: Settings) -> Result[Any]:
    table = read_table_or_sample(file, reading_of(options), partial(map_on_workers, settings))
    return analyse_mixture(Classes(options), table, options.weights, settings)
