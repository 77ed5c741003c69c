"""From the input to the result."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

import numpy as np

from dnml.arrays import Ints
from dnml.codes.blocks import possible_pairs
from dnml.errors import InputError, listing, unknown
from dnml.families.blocks.fitted import FittedBlocks
from dnml.families.blocks.input import network_of, places_of, relations_of
from dnml.families.blocks.model import coclustering
from dnml.families.blocks.model.learner import MOST_BLOCKS
from dnml.families.blocks.model.lengths import MODELS, exact_length
from dnml.families.blocks.model.network import compact
from dnml.families.blocks.report import block_sheet, comparisons, matrix_exhibits, model_sheet, sorted_adjacency
from dnml.families.blocks.search import (
    Grouping,
    MixedMemberships,
    NetworkPartitions,
    RelationalPartitions,
    by_size,
    mixed_family,
)
from dnml.interface.result import Result, selection_of
from dnml.io.graphs.graph import Graph, GraphOptions
from dnml.limits import require_memory
from dnml.numerics.stop import never_stop
from dnml.report import references
from dnml.report.exhibits import Exhibit
from dnml.report.summary import Noun
from dnml.search.outcome import Outcome
from dnml.search.select import select
from dnml.search.settings import Settings

NOUN = Noun("block", "blocks")

_MANY_BLOCKS = 20
_OURS = "an extension in the dnml software that sends the degrees first and takes them as the nodes' weights"
_DESCRIPTIONS = {
    "plain": "the stochastic block model",
    "degree-corrected": f"a degree-corrected block model, {_OURS}",
    "assortative": f"an assortative block model with a rate inside each block and one between blocks, {_OURS}",
    "mixed": "the mixed-membership block model (its dnml-soft, an extension in the dnml software, averages the code "
    "over the roles)",
    "relational": "a relational block model, with separate blocks for each kind of node",
}
_METHODS = (
    "We fitted {model}, to a graph of {nodes:,} nodes, from several starts and by merges and splits of blocks. The "
    "criterion dnml is the decomposed normalized maximum likelihood code length (Yamanishi et al. 2019) with exact "
    "multinomial complexities (Kontkanen and Myllym\u00e4ki 2007)."
)


def analyse(graph: Graph, options: GraphOptions, model: str | None, settings: Settings) -> Result[FittedBlocks]:
    _check_model(model, options := graph.completing(options, model))
    places = places_of(graph)
    if options.is_relational:
        return _relational(graph, options, places, settings)
    network, account = network_of(graph, options, places)
    outcome = select((MixedMemberships if model == "mixed" else NetworkPartitions)(network, model, places), settings)
    found = outcome.fit
    order, inner = by_size(found, places)
    blocks, shares = network.count(inner), None
    rates = blocks.links[0] / np.maximum(possible_pairs(blocks.sizes, network.directed, network.lists.has_loops), 1)
    if found.shares is not None and found.rates is not None:
        # A role that is no node's main one keeps its column, after the others.
        order = np.append(order, np.setdiff1d(np.arange(len(found.rates)), order))
        shares, rates = found.shares[places][:, order], found.rates[np.ix_(order, order)]
    profiles = blocks.links + (0 if network.directed else np.diag(blocks.links[0].diagonal()))
    fitted = FittedBlocks(
        found.model, replace(options, directed=network.directed), graph.nodes, inner[places].astype(np.int64),
        found.sure()[places], rates, np.hstack(list(profiles)).astype(float), shares=shares,
    )  # fmt: skip
    adjacency, everyone = network.adjacency[places][:, places], np.arange(len(places))
    exhibits: list[Exhibit] = [
        *([model_sheet(found)] if len(found.rivals) > 1 else []),
        block_sheet(graph, adjacency, fitted.labels, fitted.sure, ()),
        *comparisons(graph, fitted.labels, NOUN),
        *matrix_exhibits(rates, "edges per pair of nodes", range(len(rates)), range(len(rates))),
        sorted_adjacency(adjacency, fitted.labels, everyone, everyone),
    ]
    models = {row[0]: dict(zip(("k", "dnml", "saving"), row[1:], strict=True)) for row in found.rivals}
    keys = {"directed": network.directed, "models": models} | ({} if shares is None else {"shares": shares.round(6)})
    return _result(graph, fitted, outcome, settings, account, exhibits, keys, f"in the {found.model} model")


def code_length(graph: Graph, options: GraphOptions, model: str | None, labels: Any) -> float:
    """DNML of the graph together with a partition from anywhere. `model` is not None unless the data are relational."""
    _check_model(model, options)
    places = places_of(graph)
    inner = _numbered(labels, graph.nodes)[np.argsort(places)]
    k = int(inner.max()) + 1
    require_memory(80 * k * k, f"Scoring {k:,} blocks", "Join the smallest ones.")
    if options.is_relational:
        relations = relations_of(graph, options, places).relations
        return relations.assess(compact(inner + k * relations.kinds)).scores["dnml"]
    network = network_of(graph, options, places)[0]
    if model == "mixed":
        family = mixed_family(network)
        return family.assess(family.from_shares(np.eye(k)[inner], 0.0), never_stop()).scores["dnml"]
    if model == "plain" and not network.is_simple:
        raise InputError("The plain model has no multiple edges. Leave weights out, or use degree-corrected.")
    return exact_length(network, MODELS.index(str(model)), network.count(inner))


def _relational(graph: Graph, options: GraphOptions, places: Ints, settings: Settings) -> Result[FittedBlocks]:
    relations, kind_names, categories, account = relations_of(graph, options, places)
    outcome = select(RelationalPartitions(relations, places), settings)
    inner = by_size(outcome.fit, places)[1]
    counts, _, kinds = relations.tally(inner)
    chances = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)
    fitted = FittedBlocks(
        "relational", options, graph.nodes, inner[places].astype(np.int64), outcome.fit.sure()[places],
        chances[:, :, 1] if len(categories) == 2 else chances, np.hstack(list(counts.transpose(2, 0, 1)[1:])),
        categories, [kind_names[kind] for kind in kinds],
    )  # fmt: skip
    shown = 1 + int(counts.sum(axis=(0, 1))[1:].argmax())
    adjacency, own = relations.layers[shown - 1][places][:, places], relations.kinds[places]
    has_two_sides = len(kind_names) == 2 and not relations.related.diagonal().any()
    axes = [np.flatnonzero(own == side) if has_two_sides else np.arange(len(own)) for side in (0, 1)]
    meaning = "edges per pair of nodes" if categories == ["0", "1"] else f"share of cells that hold {categories[shown]}"
    exhibits: list[Exhibit] = [
        block_sheet(graph, adjacency, fitted.labels, fitted.sure, fitted.kinds),
        *matrix_exhibits(chances[:, :, shown], meaning, *(np.unique(fitted.labels[nodes]).tolist() for nodes in axes)),
        replace(sorted_adjacency(adjacency, fitted.labels, *axes), caption=f"The {meaning}."),
    ]
    per_kind = dict(zip(kind_names, np.bincount(kinds).tolist(), strict=True))
    qualifier = f"({listing(f'{count} of {name}' for name, count in per_kind.items())})"
    keys = {"blocks_per_kind": per_kind, "kinds": fitted.kinds, "categories": categories}
    return _result(graph, fitted, outcome, settings, account, exhibits, keys, qualifier)


def _result(
    graph: Graph, fitted: FittedBlocks, outcome: Outcome[Grouping], settings: Settings, account: Sequence[str],
    exhibits: Sequence[Exhibit], keys: Mapping[str, Any], qualifier: str,
) -> Result[FittedBlocks]:  # fmt: skip
    saving, sizes = outcome.fit.saving, np.bincount(fitted.labels)
    measure = {"dnml-simple": "dnml-simple"}.get(outcome.criterion, "dnml-soft" if fitted.model == "mixed" else "dnml")
    baseline = "one block of each kind" if fitted.kinds else "one block"
    notes = [f"The blocks save {saving:,.1f} nats over {baseline}, by {measure}."] if saving and saving > 0 else []
    if outcome.k == (coclustering.MOST_BLOCKS if fitted.kinds else MOST_BLOCKS) < len(graph.nodes):
        notes.append(f"The search stops at {outcome.k:,} blocks; a larger K may be better.")
    if not all("lsc" in row.scores for row in outcome.table):
        # A criterion that some rows lack has no fair winner.
        outcome = replace(outcome, choices={name: k for name, k in outcome.choices.items() if name != "lsc"})
    if outcome.k >= _MANY_BLOCKS and len(outcome.table) > 1:
        notes.append(
            "The margin compares only the partitions that this search found. With so many blocks, another --seed can "
            "end some percent away."
        )
    selection = selection_of(
        outcome, "blocks", NOUN, settings.seed,
        source=graph.name,
        qualifier=qualifier,
        reading=account,
        notes=notes,
        assignment=fitted.assignment(),
        keys={"model": fitted.model, "saving": saving, "sizes": sizes, "block_matrix": fitted.rates, **keys},
        exhibits=exhibits,
        methods=_METHODS.format(model=_DESCRIPTIONS[fitted.model], nodes=len(graph.nodes)),
        references=[references.DNML, references.MULTINOMIAL],
    )  # fmt: skip
    return Result(selection, fitted, "BlockModel")


def _check_model(model: str | None, options: GraphOptions) -> None:
    if model not in (None, *MODELS, "mixed"):
        raise unknown("model", model, [*MODELS, "mixed"])
    if options.is_relational and model not in (None, "plain"):
        raise InputError(f"The {model} model has one kind of node. Leave out --model, or --bipartite and --kinds.")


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
