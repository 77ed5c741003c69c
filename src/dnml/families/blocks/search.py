"""Each kind of block model, as a family for `select`."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from dnml.arrays import Codes, Floats, Ints
from dnml.errors import InputError
from dnml.families.blocks.grouping import Grouping, by_size
from dnml.families.blocks.model import coclustering, mixed
from dnml.families.blocks.model.learner import MOST_BLOCKS, Learner, Partition
from dnml.families.blocks.model.lengths import ASSORTATIVE, CORRECTED, MODELS, PLAIN
from dnml.families.blocks.model.merge_split import MergeSplitSearch
from dnml.families.blocks.model.nesting import deepest, nested_length, placed_under
from dnml.families.blocks.model.network import Network
from dnml.families.blocks.model.relations import Relations
from dnml.families.blocks.network_search import SIMPLE, one_block, searched
from dnml.numerics.stop import Stop
from dnml.search.contract import Candidate, Explored, Family, Size, deviances, nats
from dnml.search.multistart import Multistart
from dnml.search.resampling import four_fifths
from dnml.search.settings import Settings
from dnml.search.workers import Workers, task_rng

NESTED = "dnml-nested"
_FEW_GROUPS = 12
_REGROUPINGS = 6
_LIFTED = "One level alone holds {} blocks, since it pays for every pair of them. The nested code finds smaller ones."
_USUAL = deviances("icl", "bic", "aic")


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
        found = searched(network, name, settings, workers)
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
    return replace(candidate, fit=fit).with_scores({NESTED: one_block(network, CORRECTED) + length})


def mixed_family(network: Network) -> mixed.MixedBlocks:
    if network.nodes > mixed.MOST_NODES:
        raise InputError(
            f"The mixed model visits every pair of nodes, so its limit is {mixed.MOST_NODES:,} nodes, and this graph "
            f"has {network.nodes:,}. Leave --model out."
        )
    if not network.is_simple or network.scores is not None or not network.without_loops.nnz:
        raise InputError("The mixed model needs single edges between different nodes. Leave --weights or --model out.")
    return mixed.MixedBlocks(network)


def _coclusterer(
    relations: Relations, points: Floats, stop: Stop, rng: Generator, until: float
) -> coclustering.Coclusterer:
    return coclustering.Coclusterer(relations, points, rng, stop, until)
