"""`dnml blocks`."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from dnml.errors import InputError
from dnml.families.blocks.analysis import analyse
from dnml.families.blocks.input import weighing_of
from dnml.families.blocks.options import CommandOptions
from dnml.interface.request import names_from, reading_of
from dnml.interface.result import Result
from dnml.io.graphs.files import read_graph, with_nodes
from dnml.io.graphs.graph import GraphOptions
from dnml.search.settings import Settings


def run(file: Path, options: CommandOptions, settings: Settings) -> Result[Any]:
    if options.transpose or options.missing:
        raise InputError("`dnml blocks` takes neither --transpose nor --missing. Leave a missing cell blank.")
    if options.id and not options.nodes:
        raise InputError("--id names a column of the node table. Give that table with --nodes.")
    given = {field.name: getattr(options, field.name) for field in fields(GraphOptions)}
    meaning = replace(GraphOptions(**given), columns=tuple(names_from(options.columns)))
    graph = read_graph(file, reading_of(options), meaning)
    graph = with_nodes(graph, options.nodes, options.id, options.encoding) if options.nodes else graph
    is_free = options.model is None and settings.criterion == "auto"
    return analyse(graph, meaning, weighing_of(graph, meaning, options.weight_kind, is_free), options.model, settings)
