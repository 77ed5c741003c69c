"""From the input to the result."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

import numpy as np

from dnml.arrays import Ints
from dnml.errors import InputError, listing, unknown
from dnml.families.blocks.fitted import FittedBlocks
from dnml.families.blocks.input import Weighing, cell_values, network_of, places_of, relations_of, two_sides
from dnml.families.blocks.model.choice import has_even_degrees
from dnml.families.blocks.model.lengths import CORRECTED, MODELS, exact_length
from dnml.families.blocks.model.network import compact
from dnml.families.blocks.results import network_result, relational_result
from dnml.families.blocks.search import MixedMemberships, NetworkPartitions, RelationalPartitions, mixed_family
from dnml.interface.result import Result
from dnml.io.graphs.graph import Graph, GraphOptions
from dnml.limits import require_memory
from dnml.numerics.stop import never_stop
from dnml.search.select import select
from dnml.search.settings import Settings

_CORRECTED = MODELS[CORRECTED]


def analyse(
    graph: Graph, options: GraphOptions, weighing: Weighing, model: str | None, settings: Settings
) -> Result[FittedBlocks]:
    _check_model(graph, options := graph.completing(options, model), weighing, model)
    places = places_of(graph)
    if options.is_relational and not (
        weighing.kind or model == _CORRECTED or _is_open(graph, options, model, settings)
    ):
        return _relational(graph, options, places, settings)
    read, name = network_of(graph, options, places, weighing), _CORRECTED if options.is_relational else model
    outcome = select(
        (MixedMemberships if model == "mixed" else NetworkPartitions)(read.network, name, places), settings
    )
    found = outcome.fit
    if options.is_relational and model is None and found.network and found.best and found.network.scores is None:
        is_even = has_even_degrees(found.network, found.best)
        if is_even and not weighing.kind and not outcome.is_partial:
            note = "The model has no degree correction, because degrees inside the blocks vary no more than by chance."
            return _relational(graph, options, places, settings, note)
        if not is_even:
            note = "The model is degree-corrected, because degrees vary widely. --model plain has no such correction."
            outcome = replace(outcome, notes=[note, *outcome.notes])
    return network_result(graph, options, weighing, places, read, outcome, settings)


def code_length(graph: Graph, options: GraphOptions, weighing: Weighing, model: str, labels: Any) -> float:
    """DNML of the graph together with a partition from anywhere."""
    _check_model(graph, options, weighing, None if model == "relational" else model)
    places = places_of(graph)
    inner = _numbered(labels, graph.nodes)[np.argsort(places)]
    k = int(inner.max()) + 1
    require_memory(80 * k * k, f"Scoring {k:,} blocks", "Join the smallest ones.")
    if options.is_relational and model != _CORRECTED:
        relations = relations_of(graph, options, places).relations
        return relations.assess(compact(inner + k * relations.kinds)).scores["dnml"]
    network = network_of(graph, options, places, weighing).network
    if model == "mixed":
        family = mixed_family(network)
        return family.assess(family.from_shares(np.eye(k)[inner], 0.0), never_stop()).scores["dnml"]
    if model == "plain" and not network.is_simple:
        raise InputError("The plain model has no multiple edges. Use degree-corrected, or weights that are amounts.")
    return exact_length(network, MODELS.index(model), network.count(compact(inner + k * network.whole)))


def _is_open(graph: Graph, options: GraphOptions, model: str | None, settings: Settings) -> bool:
    """Whether a graph with several kinds of node may get degree correction unasked: it has two sides and bare edges."""
    if model or options.cells or settings.criterion != "auto" or not two_sides(graph, options):
        return False
    return not graph.is_matrix or (
        graph.edge_values["weight"].dtype.is_numeric() and bool(cell_values(graph, options)[0].eq_missing("1").all())
    )


def _relational(
    graph: Graph, options: GraphOptions, places: Ints, settings: Settings, *notes: str
) -> Result[FittedBlocks]:
    related = relations_of(graph, options, places)
    outcome = select(RelationalPartitions(related.relations, places), settings)
    outcome = replace(outcome, notes=[*notes, *outcome.notes])
    return relational_result(graph, options, places, related, outcome, settings)


def _check_model(graph: Graph, options: GraphOptions, weighing: Weighing, model: str | None) -> None:
    if model not in (None, *MODELS, "mixed"):
        raise unknown("model", model, [*MODELS, "mixed"])
    if not options.is_relational:
        return
    if model not in (None, "plain", _CORRECTED):
        raise InputError(f"The {model} model has one kind of node. Leave out --model, or --bipartite and --kinds.")
    if weighing.kind and model == "plain":
        raise InputError("With two sides, weights need the degree-corrected model. Leave --model out.")
    if (weighing.kind or model == _CORRECTED) and not two_sides(graph, options):
        raise InputError(
            "Weights and degree correction need two kinds of node, with every edge between them. "
            "Leave out --weights and --model, or --kinds."
        )


def _numbered(labels: Any, nodes: Sequence[str]) -> Ints:
    """From a label for each node, a dictionary by node, a list of communities, or an igraph clustering."""
    labels = getattr(labels, "membership", labels)
    if isinstance(labels, Sequence) and labels and all(isinstance(group, Set | list | tuple) for group in labels):
        if sum(map(len, labels)) != len(nodes):
            raise InputError(f"The communities must hold each of the {len(nodes):,} nodes once.")
        labels = {node: number for number, group in enumerate(labels) for node in group}
    if isinstance(labels, Mapping):
        named = {str(node): label for node, label in labels.items()}
        if absent := [node for node in nodes if node not in named]:
            raise InputError(f"labels has no entry for the nodes {listing(absent)}.")
        labels = [named[node] for node in nodes]
    given = np.asarray(labels)
    if given.shape != (len(nodes),):
        raise InputError(f"labels must have one entry for each of the {len(nodes):,} nodes; got {given.shape}.")
    return np.unique(given.astype(str), return_inverse=True)[1]
