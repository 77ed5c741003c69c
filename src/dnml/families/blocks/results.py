"""From the chosen partition to the fitted model and all that describes it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dnml.arrays import Ints
from dnml.codes.blocks import possible_pairs
from dnml.errors import listing
from dnml.families.blocks.attributes import attributes_of, comparisons, level_sheets
from dnml.families.blocks.drawing import network_chart
from dnml.families.blocks.fitted import FittedBlocks, FittedWeights
from dnml.families.blocks.graphml import write_graphml
from dnml.families.blocks.grouping import Grouping, by_size
from dnml.families.blocks.input import Read, Related, Weighing, kinds_of
from dnml.families.blocks.model import coclustering
from dnml.families.blocks.model.learner import MOST_BLOCKS
from dnml.families.blocks.model.nesting import LEAST_SAVING, groups_of, nested_length
from dnml.families.blocks.network_search import SIMPLE
from dnml.families.blocks.report import (
    block_sheet,
    matrix_exhibits,
    mean_weights,
    model_sheet,
    pattern_notes,
    patterns_of,
    sorted_adjacency,
)
from dnml.families.blocks.search import NESTED
from dnml.interface.result import Result, selection_of
from dnml.io.graphs.graph import Graph, GraphOptions
from dnml.report import references
from dnml.report.exhibits import Exhibit
from dnml.report.levels import Hierarchy
from dnml.report.summary import Noun
from dnml.search.outcome import Outcome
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
_CHOICE = (
    " The {models} models were compared, and one was chosen by a rule of the dnml software's own, which weighs their "
    "code lengths, how much degrees vary inside blocks, and whether the blocks are communities."
)
_CRITERIA = {
    SIMPLE: f" The criterion {SIMPLE}, an extension in the dnml software, is that code for graphs without loops or "
    "repeated edges.",
    NESTED: f" The criterion {NESTED}, an extension in the dnml software, codes the blocks in levels.",
}
_WEIGHTS = (
    "After Peixoto (2018), weights were coded given the edges; in the dnml software's own code they are standard "
    "scores, net of each node's strength, with a normal law for each pair of blocks that the model tells apart.",
    "Peixoto, T. P. (2018). Nonparametric weighted stochastic block models. Physical Review E 97, 012306.",
)
_NESTING = (
    "After Peixoto (2014), further levels code the graph of blocks; a level was kept if it shortened the dnml "
    f"software's own nested code by {LEAST_SAVING:.0f} nats.",
    "Peixoto, T. P. (2014). Hierarchical block structures and high-resolution model selection in large networks. "
    "Physical Review X 4, 011047.",
)


class _Described(NamedTuple):
    """What one kind of model adds to the result."""

    account: Sequence[str]
    adjacency: Any
    """In the order of the listed nodes."""
    exhibits: Sequence[Exhibit]
    keys: dict[str, Any]
    qualifier: str
    notes: Sequence[str]
    patterns: Sequence[str] = ()
    hierarchy: Hierarchy | None = None


def network_result(
    graph: Graph, options: GraphOptions, weighing: Weighing, places: Ints, read: Read, outcome: Outcome[Grouping],
    settings: Settings,
) -> Result[FittedBlocks]:  # fmt: skip
    found = outcome.fit
    network = found.network or read.network
    order, inner = by_size(found, places)
    blocks, shares, weights = network.count(inner), None, None
    rates = blocks.links[0] / np.maximum(possible_pairs(blocks.sizes, network.directed, network.lists.has_loops), 1)
    if found.shares is not None and found.rates is not None:
        # A role that is no node's main one keeps its column, after the others.
        order = np.append(order, np.setdiff1d(np.arange(len(found.rates)), order))
        shares, rates = found.shares[places][:, order], found.rates[np.ix_(order, order)]
    if read.law:
        means = None if network.scores is None else blocks.sums[0] / (blocks.links[0] + 1)
        law = read.law._replace(strengths=read.law.strengths[:, places])
        weights = FittedWeights(weighing.column, law, mean_weights(read.amounts, inner), means)
    profiles = blocks.links + (0 if network.directed else np.diag(blocks.links[0].diagonal()))
    fitted = FittedBlocks(
        found.model, replace(options, directed=network.directed, weights=weighing.column or None), graph.nodes,
        inner[places].astype(np.int64), found.sure()[places], rates, np.hstack(list(profiles)).astype(float),
        kinds=[read.kinds[kind] for kind in blocks.kinds] if read.kinds else (), shares=shares, weights=weights,
    )  # fmt: skip
    adjacency, patterns = network.adjacency[places][:, places], patterns_of(blocks)
    axes = [np.flatnonzero(network.whole[places] == side) for side in (0, network.fewest_blocks - 1)]
    shown = [np.unique(fitted.labels[nodes]).tolist() if read.kinds else range(len(rates)) for nodes in axes]
    matrices = matrix_exhibits("block_matrix", "Block matrix", rates, "edges per pair of nodes", *shown)
    models = {row[0]: dict(zip(("k", "dnml", "saving"), row[1:], strict=True)) for row in found.rivals}
    keys = {"directed": network.directed, "models": models} | ({} if shares is None else {"shares": shares.round(6)})
    keys |= {"patterns": patterns, "weight_kind": weighing.kind or None}
    if weights:
        matrices += matrix_exhibits("weights", "Weights", weights.amounts, f"mean {weighing.column} of an edge", *shown)
        keys["weight_matrix"] = weights.amounts
    hierarchy, notes = None, [] if read.kinds else pattern_notes(patterns)
    if found.levels:
        levels = found.levels()
        hierarchy = Hierarchy.of(
            levels[-1][places].astype(np.int64), [groups_of(levels[-1], own).astype(np.int64) for own in levels]
        )
        if len(levels) > 1:
            saving = nested_length(network, [found.labels]) - nested_length(network, levels)
            notes.append(
                f"The blocks nest, in levels of {listing(hierarchy.sizes)}. The nested code is {saving:,.1f} nats "
                f"shorter with them than with the {outcome.k} blocks alone."
            )
    pull = network.symmetric[places][:, places]
    exhibits: list[Exhibit] = [
        *([model_sheet(found)] if len(found.rivals) > 1 else []),
        network_chart(graph.nodes, pull, fitted.labels, hierarchy, settings.seed),
        *matrices,
        sorted_adjacency(adjacency, fitted.labels, *axes),
    ]
    qualifier = f"in the {'nested' if outcome.criterion == NESTED else found.model} model"
    described = _Described(read.account, adjacency, exhibits, keys, qualifier, notes, patterns, hierarchy)
    return _result(graph, fitted, outcome, settings, described)


def relational_result(
    graph: Graph, options: GraphOptions, places: Ints, related: Related, outcome: Outcome[Grouping], settings: Settings
) -> Result[FittedBlocks]:
    relations, kind_names, categories, account = related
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
    blocks = [np.unique(fitted.labels[nodes]).tolist() for nodes in axes]
    meaning = "edges per pair of nodes" if categories == ["0", "1"] else f"share of cells that hold {categories[shown]}"
    exhibits: list[Exhibit] = [
        network_chart(graph.nodes, adjacency, fitted.labels, None, settings.seed),
        *matrix_exhibits("block_matrix", "Block matrix", chances[:, :, shown], meaning, *blocks),
        replace(sorted_adjacency(adjacency, fitted.labels, *axes), caption=f"The {meaning}."),
    ]
    described = _Described(account, adjacency, exhibits, {"categories": categories}, "", ())
    return _result(graph, fitted, outcome, settings, described)


def _result(
    graph: Graph, fitted: FittedBlocks, outcome: Outcome[Grouping], settings: Settings, described: _Described
) -> Result[FittedBlocks]:
    account, adjacency, exhibits, keys, qualifier, remarks, patterns, hierarchy = described
    if fitted.kinds:
        per_kind = {name: fitted.kinds.count(name) for name in kinds_of(graph, fitted.options)[0]}
        qualifier = f"({listing(f'{count} of {name}' for name, count in per_kind.items())}) {qualifier}".strip()
        keys = {"blocks_per_kind": per_kind, "kinds": fitted.kinds, "categories": ["0", "1"], **keys}
    levels = {k: hierarchy.labels(k) for k in hierarchy.sizes} if hierarchy else {outcome.k: fitted.labels}
    attributes = attributes_of(graph)
    sheets, keys["comparisons"] = comparisons(attributes, levels, outcome.k, NOUN)
    others = level_sheets(levels, outcome.k, attributes)
    if hierarchy:
        hierarchy = replace(
            hierarchy, descriptions={len(own.rows): [replace(own, name="sizes", in_terminal=True)] for own in others}
        )
    sheets = [
        block_sheet(graph, adjacency, fitted.labels, fitted.sure, fitted.kinds, patterns, attributes),
        *others,
        *sheets,
    ]
    saving, sizes = outcome.fit.saving, np.bincount(fitted.labels)
    usual = "dnml-soft" if fitted.model == "mixed" else "dnml"
    measure = outcome.criterion if outcome.criterion in (SIMPLE, NESTED) else usual
    baseline = "one block of each kind" if fitted.kinds else "one block"
    notes = [f"The blocks save {saving:,.1f} nats over {baseline}, by {measure}."] if saving and saving > 0 else []
    notes += remarks
    if outcome.k == (coclustering.MOST_BLOCKS if fitted.model == "relational" else MOST_BLOCKS) < len(graph.nodes):
        notes.append(f"The search stops at {outcome.k:,} blocks; a larger K may be better.")
    if not all("lsc" in row.scores for row in outcome.table):
        # A criterion that some rows lack has no fair winner.
        outcome = replace(outcome, choices={name: k for name, k in outcome.choices.items() if name != "lsc"})
    if outcome.k >= _MANY_BLOCKS and len(outcome.table) > 1:
        notes.append(
            "The margin compares only the partitions that this search found. With so many blocks, another --seed can "
            "end some percent away."
        )
    methods = _METHODS.format(model=_DESCRIPTIONS[fitted.model], nodes=len(graph.nodes))
    if (rivals := [str(row[0]) for row in outcome.fit.rivals])[1:]:
        methods += _CHOICE.format(models=", ".join(rivals[:-1]) + f" and {rivals[-1]}")
    methods += _CRITERIA.get(outcome.criterion, "")
    extensions = [_WEIGHTS] * (fitted.weights is not None) + [_NESTING] * (len(levels) > 1)
    selection = selection_of(
        outcome, "blocks", NOUN, settings.seed,
        source=graph.name,
        qualifier=qualifier,
        reading=account,
        notes=notes,
        assignment=fitted.assignment(),
        keys={"model": fitted.model, "saving": saving, "sizes": sizes, "block_matrix": fitted.rates, **keys},
        exhibits=[*sheets, *exhibits],
        hierarchy=hierarchy,
        methods=" ".join([methods, *(sentence for sentence, _ in extensions)]),
        references=[references.DNML, references.MULTINOMIAL, *(reference for _, reference in extensions)],
    )  # fmt: skip
    columns: dict[str, np.ndarray] = {"block": fitted.labels, "probability": fitted.sure.round(6)}
    columns |= {f"level_{k}": labels for k, labels in levels.items() if k != outcome.k}
    writer = partial(write_graphml, graph, bool(fitted.options.directed), columns)
    return Result(selection, fitted, "BlockModel", files={"graph.graphml": writer})
