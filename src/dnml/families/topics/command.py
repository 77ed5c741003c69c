"""`dnml topics`."""

from pathlib import Path
from typing import Any

from dnml.families.topics.analysis import analyse
from dnml.families.topics.options import CommandOptions
from dnml.interface.request import names_from, reading_of
from dnml.interface.result import Result
from dnml.io.text.corpus import read_corpus
from dnml.search.settings import Settings


def run(file: Path, options: CommandOptions, settings: Settings) -> Result[Any]:
    beside = [*names_from(options.covariates), *names_from(options.compare)]
    corpus = read_corpus(file, reading_of(options), options.text, options.id, options.vocabulary, beside=beside)
    return analyse(corpus, options, settings)
