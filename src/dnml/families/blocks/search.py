"""Each kind of block model, as a family whose fits give a label for every node."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from dnml.arrays import Codes, Floats, Ints
from dnml.errors import InputError
from dnml.families.blocks.model import coclustering, mixed, seeding
from dnml.families.blocks.model.choice import ModelChoice, choose, has_even_degrees
from dnml.families.blocks.model.learner import MOST_BLOCKS, Learner, Partition
from dnml.families.blocks.model.lengths import (
    ASSORTATIVE,
    CORRECTED,
    MODELS,
    PLAIN,
    assess,
    exact_length,
    weights_length,
)
from dnml.families.blocks.model.merge_split import MergeSplitSearch
from dnml.families.blocks.model.nesting import LEAST_SAVING, deepest, levels_around, nested_length, placed_under
from dnml.families.blocks.model.network import Network
from dnml.families.blocks.model.relations import Relations
from dnml.families.blocks.model.simple import is_confirmed
from dnml.numerics.stop import Stop, never_stop
from dnml.report.assignment import largest_first
from dnml.report.exhibits import Cell
from dnml.search.contract import Candidate, Explored, Family, Size, deviances, nats
from dnml.search.multistart import Multistart
from dnml.search.resampling import four_fifths
from dnml.search.settings import Settings
from dnml.search.workers import Workers, one_blas_thread, task_rng

SIMPLE, NESTED = "dnml-simple", "dnml-nested"
_JUDGED_SIMPLY = len(MODELS)
"""Added to a model's number."""
_FEW_BLOCKS = 6
_FEW_GROUPS = 12
_REGROUPINGS = 6
_LIFTED = "One level alone holds {} blocks, since it pays for every pair of them. The nested code finds smaller ones."
_USUAL = deviances("icl", "bic", "aic")


@dataclass(frozen=True, eq=False)
class Grouping:
    model: str
    labels: Codes
    sure: Callable[[], Floats]
    """Gives the probability of each node's block."""
    saving: float | None
    """In nats, over the smallest model."""
    rivals: list[list[Cell]] = field(default_factory=list)
    """Each model's name, blocks, length and saving."""
    shares: Floats | None = None
    rates: Floats | None = None
    levels: Callable[[], list[Codes]] | None = None
    """Gives the labels at each level, coarsest first."""
    network: Network | None = None
    """As it was fitted: without the weights, if they say nothing."""
    best: Partition | None = None
    """Of any size."""


class _Searched(NamedTuple):
    network: Network
    points: Floats
    search: MergeSplitSearch
    key: int
    """The partitions to report: a model's number, raised if dnml-simple judges it."""
    notes: list[str]

    def learner(self, stop: Stop, settings: Settings) -> Learner:
        model = self.key % len(MODELS)
        return _learner(self.network, model, self.points, stop, task_rng(settings.seed), self.search.until)

    def candidates(self, partitions: Iterable[Partition], settings: Settings) -> Iterator[Candidate[Grouping]]:
        network, points, search, key, _ = self
        model, whole = key % len(MODELS), search.best_by_size[key][network.fewest_blocks].length
        rivals = [_rival(network, own, search.best(own)) for own in range(len(MODELS)) if search.best_by_size[own]]
        for length, k, labels in partitions:
            fit = Grouping(
                MODELS[model], labels, partial(_sureness, network, model, points, labels), whole - length, rivals,
                levels=partial(_levels, self.learner(never_stop(), settings), labels), network=network,
                best=search.best(key),
            )  # fmt: skip
            candidate = Candidate(Size(k, MODELS[model]), fit, assess(network, model, network.count(labels)))
            yield candidate if key == model else candidate.with_scores({SIMPLE: length})


def by_size(found: Grouping, places: Ints) -> tuple[Ints, Ints]:
    """The old numbers of the blocks from the largest down, and the labels under their new numbers."""
    order = largest_first(found.labels[places].astype(np.int64), int(found.labels.max()) + 1)
    renamed = np.zeros(int(found.labels.max()) + 1, np.int64)
    renamed[order] = np.arange(len(order))
    return order, renamed[found.labels]


class _OnNodes(Family[Grouping]):
    """A resample is the graph among four fifths of the nodes."""

    supports = frozenset({"resamples", "starts", "scheduler", "time_limit"})
    places: Ints
    """Each listed node's number in the model. In a resample, the nodes that were kept."""

    def overlap(self, fit: Grouping, other: Family[Grouping], other_fit: Grouping) -> Floats:
        assert isinstance(other, _OnNodes)
        order, labels = by_size(fit, self.places)
        table = np.zeros((len(order), other_fit.labels.max() + 1))
        np.add.at(table, (labels[other.places], other_fit.labels), 1)
        return table


class NetworkPartitions(_OnNodes):
    criteria = nats(NESTED, SIMPLE, "dnml", "lsc") | _USUAL

    def __init__(self, network: Network, name: str | None, places: Ints) -> None:
        self.network, self.name, self.places = network, name, places

    def explore(self, settings: Settings, workers: Workers) -> Explored[Grouping]:
        network, asked = self.network, settings.criterion
        name = self.name or {"lsc": MODELS[PLAIN], SIMPLE: MODELS[ASSORTATIVE]}.get(asked)
        if not network.is_simple and (name == MODELS[PLAIN] or asked == SIMPLE):
            raise InputError(f"The plain model and {SIMPLE} allow no multiple edges. Use --weight-kind amounts.")
        if name == MODELS[PLAIN] and asked == SIMPLE:
            raise InputError(f"{SIMPLE} is for the degree-corrected and assortative models. Use dnml.")
        if network.kinds is not None and asked in (SIMPLE, "lsc"):
            raise InputError(f"{asked} is for graphs with one kind of node. Use dnml.")
        found = _searched(network if network.scores is None else replace(network, scores=None), name, settings, workers)
        if network.scores is not None:
            found = _weighed(_searched(network, name, settings, workers, found.search), found)
        network, search, key, notes = found.network, found.search, found.key, found.notes
        possible, best = range(network.fewest_blocks, min(network.nodes, MOST_BLOCKS) + 1), search.best(key)
        table, most = search.table(key, possible[0], possible[-1]), MOST_BLOCKS if settings.sizes else _FEW_GROUPS
        coarse = [k for k in table if possible[0] < k <= min(most, 2 * best.k // 3)]
        search.refine(key, table, coarse, partial(_from_whole_blocks, best.labels))
        candidates = list(found.candidates(table.values(), settings))
        # The assortative code pays nothing for pairs of blocks, so it has no limit to lift.
        if asked == NESTED or (asked == "auto" and key in (PLAIN, CORRECTED) and not (self.name or settings.sizes)):
            learner = found.learner(workers.stop, settings)
            levels = deepest(learner, best.labels)
            finest = int(levels[-1].max()) + 1
            if asked == NESTED or not any(level is best.labels for level in levels):
                beside = [own for own in _beside(learner, levels[-1]) if own.k in (settings.sizes or possible)]
                candidates += found.candidates(beside, settings)
                candidates = [_judged_nested(network, levels[:-1], own) for own in candidates]
                notes = [*notes, *[_LIFTED.format(best.k)] * (finest > best.k)]
            else:
                known = levels.copy
                candidates = [
                    replace(c, fit=replace(c.fit, levels=known)) if c.size.k == best.k else c for c in candidates
                ]
        if asked == "lsc" and not all("lsc" in candidate.scored.scores for candidate in candidates):
            raise InputError(
                "lsc needs the plain model without weights, and a graph and K small enough to sum over. Lower --k."
            )
        return Explored(candidates, possible, notes=notes, is_partial=search.is_late)

    def decide(self, winners: Mapping[str, Grouping]) -> tuple[str, str]:
        """Partitions have a score by dnml-nested or dnml-simple only where it is to judge them."""
        return next(iter(winners)), ""

    def subsample(self, rng: Generator) -> Family[Grouping] | int:
        nodes = four_fifths(self.network.nodes, rng)
        part = self.network.among(nodes)
        return type(self)(part, self.name, nodes) if part.without_loops.nnz else part.fewest_blocks


class MixedMemberships(NetworkPartitions):
    criteria, fit_criteria = mixed.MixedBlocks.criteria, mixed.MixedBlocks.fit_criteria

    def explore(self, settings: Settings, workers: Workers) -> Explored[Grouping]:
        found = Multistart(mixed_family(self.network)).explore(settings, workers)
        one = [own.score("dnml-soft") for own in found.candidates if own.size.k == 1]
        candidates: list[Any] = []
        for own in found.candidates:
            shares, saving = own.fit.shares, one[0] - own.score("dnml-soft") if one else None
            labels, sure = shares.argmax(axis=1).astype(np.int32), partial(shares.max, axis=1)
            fit: Any = Grouping("mixed", labels, sure, saving, [], shares, own.fit.rates)
            candidates.append(replace(own, fit=fit))
        notes = ["The mixed model leaves loops out."] * self.network.lists.has_loops
        return Explored(candidates, found.possible, found.failures, notes, found.is_partial)


class RelationalPartitions(_OnNodes):
    criteria = nats("dnml") | _USUAL

    def __init__(self, relations: Relations, places: Ints) -> None:
        self.relations, self.places = relations, places

    def explore(self, settings: Settings, workers: Workers) -> Explored[Grouping]:
        relations, points = self.relations, coclustering.positions(self.relations, task_rng(settings.seed))
        smallest, largest = len(relations.related), min(len(relations.kinds), coclustering.MOST_BLOCKS)
        workers.share(relations)
        workers.share(points)
        maker = partial(_coclusterer, relations, points, workers.stop)
        work = 10 * len(points) + sum(layer.nnz for layer in relations.layers)
        search, candidates = MergeSplitSearch({0: maker}, work, settings, workers, relations), []
        search.explore([0])
        for k, found in search.table(0, smallest, largest).items():
            saving = search.best_by_size[0][smallest].length - found.length
            fit = Grouping("relational", found.labels, partial(self._sureness, found.labels), saving)
            candidates.append(Candidate(Size(k), fit, relations.assess(found.labels)))
        return Explored(candidates, range(smallest, largest + 1), is_partial=search.is_late)

    def subsample(self, rng: Generator) -> Family[Grouping] | int:
        relations, nodes = self.relations, four_fifths(len(self.relations.kinds), rng)
        missing, *layers = (layer[nodes][:, nodes] for layer in (relations.missing, *relations.layers))
        present, kinds = np.unique(relations.kinds[nodes], return_inverse=True)
        if not any(layer.nnz for layer in layers):
            return len(present)
        part = Relations(kinds, relations.related[np.ix_(present, present)], layers, missing)
        return RelationalPartitions(part, nodes)

    def _sureness(self, labels: Codes) -> Floats:
        sure = np.ones(len(labels))
        for kind in range(len(self.relations.related)):
            nodes, blocks, scores = self.relations.log_posteriors(labels, kind)
            sure[nodes] = softmax(scores, axis=1)[np.arange(len(nodes)), np.searchsorted(blocks, labels[nodes])]
        return sure


def _searched(
    network: Network, name: str | None, settings: Settings, workers: Workers, earlier: MergeSplitSearch | None = None
) -> _Searched:
    points = seeding.positions(network, task_rng(settings.seed))
    # Computed once here, and not by each worker.
    _ = network.lists, network.symmetric, network.degree_length, network.ordering_length
    workers.share(network)
    workers.share(points)
    makers = {key: partial(_learner, network, key, points, workers.stop) for key in range(2 * len(MODELS))}
    job = [network.lists, name, network.kinds]
    search = MergeSplitSearch(makers, network.edges + network.nodes, settings, workers, job)
    if earlier:
        search.hints = {key: earlier.best(key) for key, seen in earlier.best_by_size.items() if seen}
    return _Searched(network, points, search, *_decide(network, search, name, settings.criterion))


def _weighed(weighted: _Searched, bare: _Searched) -> _Searched:
    """The search with weights if the blocks save more on them than they lose on the edges, and else the other."""
    network, model, labels = weighted.network, weighted.key % len(MODELS), weighted.search.best(weighted.key).labels
    whole, split = (sum(weights_length(network, model, network.count(own))) for own in (network.whole, labels))
    rivals = [labels, *(bare.search.best(key).labels for key, seen in bare.search.best_by_size.items() if seen)]
    edges = [exact_length(bare.network, model, bare.network.count(own)) for own in rivals]
    if whole - split > edges[0] - min(edges) + LEAST_SAVING:
        note = f"The weights differ between blocks. The best ones save {whole - split:,.1f} nats on the weights."
        return weighted._replace(notes=[*weighted.notes, note])
    note = "Beyond strong and weak nodes, the weights say nothing about blocks, so the edges alone decide."
    return bare._replace(notes=[*bare.notes, note])


def _beside(learner: Learner, labels: Codes) -> list[Partition]:
    """The partition, and those with up to two blocks fewer or more. Their lengths are of one level."""
    k = int(labels.max()) + 1
    sizes = range(max(k - 2, learner.network.fewest_blocks), min(k + 2, len(labels), MOST_BLOCKS) + 1)
    return [learner.settle(labels, sweeps=0) if size == k else learner.resize(labels, size) for size in sizes]


def _from_whole_blocks(labels: Codes, learner: Learner, k: int) -> None:
    for groups in learner.regroup(labels, [k], _REGROUPINGS):
        learner.settle(groups[labels])


def _judged_nested(network: Network, above: list[Codes], candidate: Candidate[Grouping]) -> Candidate[Grouping]:
    levels = placed_under(network, above, candidate.fit.labels)
    fit = replace(candidate.fit, levels=levels.copy, saving=-(length := nested_length(network, levels)))
    return replace(candidate, fit=fit).with_scores({NESTED: _one_block(network, CORRECTED) + length})


def _levels(learner: Learner, labels: Codes) -> list[Codes]:
    with one_blas_thread():
        return levels_around(learner, labels)


def _sureness(network: Network, model: int, points: Floats, labels: Codes) -> Floats:
    return _learner(network, model, points, never_stop(), task_rng(0), np.inf).sureness(labels)


def mixed_family(network: Network) -> mixed.MixedBlocks:
    if network.nodes > mixed.MOST_NODES:
        raise InputError(
            f"The mixed model visits every pair of nodes, so its limit is {mixed.MOST_NODES:,} nodes, and this graph "
            f"has {network.nodes:,}. Leave --model out."
        )
    if not network.is_simple or network.scores is not None or not network.without_loops.nnz:
        raise InputError("The mixed model needs single edges between different nodes. Leave --weights or --model out.")
    return mixed.MixedBlocks(network)


def _decide(network: Network, search: MergeSplitSearch, name: str | None, criterion: str) -> tuple[int, list[str]]:
    if name is None:
        model, reason = _choose_model(network, search)
        notes = [f"The model is {MODELS[model]}, because {reason}."]
    else:
        model, notes = MODELS.index(name) + _JUDGED_SIMPLY * (criterion == SIMPLE), []
        search.explore([model])
    if criterion != "auto" or model == PLAIN or not network.is_simple or network.kinds is not None:
        return model, notes
    best, second = search.best(model), model if name else ASSORTATIVE
    why = f"{SIMPLE} makes no allowance for the repeated edges and loops that this graph does not have"
    if best.k == 1 and not search.is_large:
        search.explore([second + _JUDGED_SIMPLY])
        if search.best(second + _JUDGED_SIMPLY).k > 1:
            return second + _JUDGED_SIMPLY, [f"The evidence is weak: dnml finds one block. {why}, and finds more."]
    elif 1 < best.k <= _FEW_BLOCKS and model == CORRECTED and not is_confirmed(network, model, best.labels):
        search.explore([second + _JUDGED_SIMPLY])
        return second + _JUDGED_SIMPLY, [f"The {best.k} blocks that dnml finds only set hubs apart. {why}."]
    return model, notes


def _choose_model(network: Network, search: MergeSplitSearch) -> ModelChoice:
    search.explore([CORRECTED, ASSORTATIVE])
    search.convert([(CORRECTED, ASSORTATIVE), (ASSORTATIVE, CORRECTED)], 0 if search.is_large else 4)
    if network.is_simple:
        # Where it cannot be chosen, the plain model is fitted only to show its length.
        if search.is_small or (not search.is_large and has_even_degrees(network, search.best(CORRECTED))):
            search.explore([PLAIN])
        search.convert([(CORRECTED, PLAIN)], 1 if search.is_large else 4)
    best = {model: search.best(model) for model in range(len(MODELS)) if search.best_by_size[model]}
    return choose(network, best, _one_block(network, CORRECTED))


def _one_block(network: Network, model: int) -> float:
    return exact_length(network, model, network.count(network.whole))


def _rival(network: Network, model: int, best: Partition) -> list[Cell]:
    whole = _one_block(network, model)
    return [
        MODELS[model],
        best.k if best.length < whole else network.fewest_blocks,
        min(best.length, whole),
        max(whole - best.length, 0.0),
    ]


def _learner(network: Network, key: int, points: Floats, stop: Stop, rng: Generator, until: float) -> Learner:
    return Learner(network, key % len(MODELS), points, rng, stop, until, key >= _JUDGED_SIMPLY)


def _coclusterer(
    relations: Relations, points: Floats, stop: Stop, rng: Generator, until: float
) -> coclustering.Coclusterer:
    return coclustering.Coclusterer(relations, points, rng, stop, until)
