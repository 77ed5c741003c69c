"""Searching one network's partitions, and settling which model judges them and whether its weights count."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dnml.arrays import Codes, Floats
from dnml.families.blocks.grouping import Grouping
from dnml.families.blocks.model import seeding
from dnml.families.blocks.model.choice import ModelChoice, choose, has_even_degrees
from dnml.families.blocks.model.learner import Learner, Partition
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
from dnml.families.blocks.model.nesting import LEAST_SAVING, levels_around
from dnml.families.blocks.model.network import Network
from dnml.families.blocks.model.simple import is_confirmed
from dnml.numerics.stop import Stop, never_stop
from dnml.report.exhibits import Cell
from dnml.search.contract import Candidate, Size
from dnml.search.settings import Settings
from dnml.search.workers import Workers, one_blas_thread, task_rng

SIMPLE = "dnml-simple"
_JUDGED_SIMPLY = len(MODELS)
"""Added to a model's number."""
_FEW_BLOCKS = 6


class Searched(NamedTuple):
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


def searched(network: Network, name: str | None, settings: Settings, workers: Workers) -> Searched:
    """With no `name`, the model is chosen too. Weights are searched second, and kept only if they pay."""
    if network.scores is None:
        return _searched(network, name, settings, workers)
    bare = _searched(replace(network, scores=None), name, settings, workers)
    return _weighed(_searched(network, name, settings, workers, bare.search), bare)


def one_block(network: Network, model: int) -> float:
    return exact_length(network, model, network.count(network.whole))


def _searched(
    network: Network, name: str | None, settings: Settings, workers: Workers, earlier: MergeSplitSearch | None = None
) -> Searched:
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
    return Searched(network, points, search, *_decide(network, search, name, settings.criterion))


def _weighed(weighted: Searched, bare: Searched) -> Searched:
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
    return choose(network, best, one_block(network, CORRECTED))


def _rival(network: Network, model: int, best: Partition) -> list[Cell]:
    whole = one_block(network, model)
    return [
        MODELS[model],
        best.k if best.length < whole else network.fewest_blocks,
        min(best.length, whole),
        max(whole - best.length, 0.0),
    ]


def _levels(learner: Learner, labels: Codes) -> list[Codes]:
    with one_blas_thread():
        return levels_around(learner, labels)


def _sureness(network: Network, model: int, points: Floats, labels: Codes) -> Floats:
    return _learner(network, model, points, never_stop(), task_rng(0), np.inf).sureness(labels)


def _learner(network: Network, key: int, points: Floats, stop: Stop, rng: Generator, until: float) -> Learner:
    return Learner(network, key % len(MODELS), points, rng, stop, until, key >= _JUDGED_SIMPLY)
