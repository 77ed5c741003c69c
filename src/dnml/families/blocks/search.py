"""Each kind of block model, from prepared data to an outcome with a label for every node."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from dnml.arrays import Codes, Floats, Ints
from dnml.errors import InputError, unknown
from dnml.families.blocks.model import coclustering, mixed, seeding
from dnml.families.blocks.model.choice import ModelChoice, choose, has_even_degrees
from dnml.families.blocks.model.learner import MOST_BLOCKS, Learner, Partition
from dnml.families.blocks.model.lengths import ASSORTATIVE, CORRECTED, MODELS, PLAIN, assess, exact_length
from dnml.families.blocks.model.merge_split import BestBySize, MergeSplitSearch
from dnml.families.blocks.model.network import Network
from dnml.families.blocks.model.relations import Relations
from dnml.families.blocks.model.simple import is_confirmed
from dnml.report.exhibits import Cell
from dnml.search.contract import FitScores, Stop, never_stop
from dnml.search.outcome import Outcome, Row, cut_short, edge_note, tabulate
from dnml.search.select import search
from dnml.search.settings import Settings
from dnml.search.workers import open_workers, task_rng

SIMPLE = "dnml-simple"
_JUDGED_SIMPLY = len(MODELS)
"""Added to a model's number."""
_FEW_BLOCKS = 6
_CRITERIA = ("auto", "dnml", "icl", "bic", "aic")


@dataclass(frozen=True, eq=False)
class Grouping:
    model: str
    labels: Codes
    sure: Floats
    saving: float | None
    """In nats, over the smallest model."""
    rivals: list[list[Cell]] = field(default_factory=list)
    """Each model's name, blocks, length and saving."""
    shares: Floats | None = None
    rates: Floats | None = None


def fit_partition(network: Network, name: str | None, settings: Settings) -> Outcome[Grouping]:
    _check(settings, (*_CRITERIA, "lsc", SIMPLE))
    name = name or {"lsc": MODELS[PLAIN], SIMPLE: MODELS[ASSORTATIVE]}.get(settings.criterion)
    if not network.is_simple and (name == MODELS[PLAIN] or settings.criterion == SIMPLE):
        raise InputError(f"The plain model and {SIMPLE} allow no multiple edges. Leave --weights out.")
    if name == MODELS[PLAIN] and settings.criterion == SIMPLE:
        raise InputError(f"{SIMPLE} is for the degree-corrected and assortative models. Use dnml.")
    largest = min(network.nodes, MOST_BLOCKS)
    with open_workers(settings.threads, settings.scheduler) as workers:
        points = seeding.positions(network, task_rng(settings.seed))
        # Computed once here, and not by each worker.
        _ = network.lists, network.symmetric, network.degree_length, network.ordering_length
        workers.share(network)
        workers.share(points)
        makers = {key: partial(_learner, network, key, points, workers.stop) for key in range(2 * len(MODELS))}
        merge_split = MergeSplitSearch(makers, network.edges + network.nodes, settings, workers, [network.lists, name])
        key, notes = _decide(network, merge_split, name, settings.criterion)
        by_size, left_out = merge_split.table(key, 1, largest)
    model, is_partial = key % len(MODELS), merge_split.is_late
    rows = [_row(assess(network, model, network.count(found.labels)), MODELS[model]) for found in by_size.values()]
    criterion = settings.criterion if key == model else SIMPLE
    if criterion == SIMPLE:
        rows = [replace(row, scores={SIMPLE: by_size[row.k].length, **row.scores}) for row in rows]
    if criterion == "lsc" and not all("lsc" in row.scores for row in rows):
        raise InputError("lsc needs the plain model, and a graph and K small enough to sum over. Lower --k.")
    outcome = _outcome(rows, by_size, criterion, settings, largest, is_partial)
    rivals = [
        _rival(network, other, merge_split.best(other))
        for other in range(len(MODELS))
        if merge_split.best_by_size[other]
    ]
    sure = _learner(network, model, points, never_stop(), task_rng(settings.seed), np.inf).sureness(outcome.fit)
    saving = merge_split.best_by_size[key][1].length - by_size[outcome.k].length
    return _holding(outcome, Grouping(MODELS[model], outcome.fit, sure, saving, rivals), [*notes, *left_out])


def fit_relations(relations: Relations, settings: Settings) -> Outcome[Grouping]:
    _check(settings, _CRITERIA)
    smallest, largest = len(relations.related), min(len(relations.kinds), coclustering.MOST_BLOCKS)
    with open_workers(settings.threads, settings.scheduler) as workers:
        points = coclustering.positions(relations, task_rng(settings.seed))
        workers.share(relations)
        workers.share(points)
        maker = partial(_coclusterer, relations, points, workers.stop)
        work = 10 * len(points) + sum(layer.nnz for layer in relations.layers)
        merge_split = MergeSplitSearch({0: maker}, work, settings, workers, relations)
        merge_split.explore([0])
        by_size, notes = merge_split.table(0, smallest, largest)
    rows = [_row(relations.assess(found.labels), "") for found in by_size.values()]
    outcome = _outcome(rows, by_size, settings.criterion, settings, largest, merge_split.is_late)
    labels, sure = outcome.fit, np.ones(len(points))
    for kind in range(smallest):
        nodes, blocks, scores = relations.log_posteriors(labels, kind)
        sure[nodes] = softmax(scores, axis=1)[np.arange(len(nodes)), np.searchsorted(blocks, labels[nodes])]
    saving = merge_split.best_by_size[0][smallest].length - by_size[outcome.k].length
    return _holding(outcome, Grouping("relational", labels, sure, saving), notes)


def fit_mixed(network: Network, settings: Settings) -> Outcome[Grouping]:
    outcome = search(mixed_family(network), replace(settings, resamples=None))
    fit, lengths = outcome.fit, {row.k: row.scores.get("dnml-soft", np.inf) for row in outcome.table}
    labels = fit.shares.argmax(axis=1).astype(np.int32)
    saving = lengths[1] - lengths[fit.size.k] if 1 in lengths else None
    grouping = Grouping("mixed", labels, fit.shares.max(axis=1), saving, [], fit.shares, fit.rates)
    return _holding(outcome, grouping, ["The mixed model leaves loops out."] * network.lists.has_loops)


def fit_network(network: Network, name: str | None, settings: Settings) -> Outcome[Grouping]:
    return fit_mixed(network, settings) if name == "mixed" else fit_partition(network, name, settings)


def labels_among(network: Network, name: str | None, settings: Settings, nodes: Ints) -> Codes:
    """From the graph between these nodes alone."""
    part = Network(network.adjacency[nodes][:, nodes], network.directed)
    return fit_network(part, name, settings).fit.labels if part.without_loops.nnz else np.zeros(len(nodes), np.int32)


def relational_labels_among(relations: Relations, settings: Settings, nodes: Ints) -> Codes:
    missing, *layers = (layer[nodes][:, nodes] for layer in (relations.missing, *relations.layers))
    present, kinds = np.unique(relations.kinds[nodes], return_inverse=True)
    if not any(layer.nnz for layer in layers):
        return kinds.astype(np.int32)
    part = Relations(kinds, relations.related[np.ix_(present, present)], layers, missing)
    return fit_relations(part, settings).fit.labels


def mixed_family(network: Network) -> mixed.MixedBlocks:
    if network.nodes > mixed.MOST_NODES:
        raise InputError(
            f"The mixed model visits every pair of nodes, so its limit is {mixed.MOST_NODES:,} nodes, and this graph "
            f"has {network.nodes:,}. Leave --model out."
        )
    if not network.is_simple or not network.without_loops.nnz:
        raise InputError("The mixed model needs single edges between different nodes. Leave --weights or --model out.")
    return mixed.MixedBlocks(network)


def _decide(network: Network, merge_split: MergeSplitSearch, name: str | None, criterion: str) -> tuple[int, list[str]]:
    """The frontier to report: a model's number, raised if dnml-simple judges it."""
    if name is None:
        model, reason = _choose_model(network, merge_split)
        notes = [f"The model is {MODELS[model]}, because {reason}."]
    else:
        model, notes = MODELS.index(name) + _JUDGED_SIMPLY * (criterion == SIMPLE), []
        merge_split.explore([model])
    if criterion != "auto" or model == PLAIN or not network.is_simple:
        return model, notes
    best, second = merge_split.best(model), model if name else ASSORTATIVE
    why = f"{SIMPLE} makes no allowance for the repeated edges and loops that this graph does not have"
    if best.k == 1 and not merge_split.is_large:
        merge_split.explore([second + _JUDGED_SIMPLY])
        if merge_split.best(second + _JUDGED_SIMPLY).k > 1:
            return second + _JUDGED_SIMPLY, [f"The evidence is weak: dnml finds one block. {why}, and finds more."]
    elif 1 < best.k <= _FEW_BLOCKS and model == CORRECTED and not is_confirmed(network, model, best.labels):
        merge_split.explore([second + _JUDGED_SIMPLY])
        return second + _JUDGED_SIMPLY, [f"The {best.k} blocks that dnml finds only set hubs apart. {why}."]
    return model, notes


def _choose_model(network: Network, merge_split: MergeSplitSearch) -> ModelChoice:
    merge_split.explore([CORRECTED, ASSORTATIVE])
    merge_split.convert([(CORRECTED, ASSORTATIVE), (ASSORTATIVE, CORRECTED)], 0 if merge_split.is_large else 4)
    if network.is_simple:
        # Where it cannot be chosen, the plain model is fitted only to show its length.
        if merge_split.is_small or (
            not merge_split.is_large and has_even_degrees(network, merge_split.best(CORRECTED))
        ):
            merge_split.explore([PLAIN])
        merge_split.convert([(CORRECTED, PLAIN)], 1 if merge_split.is_large else 4)
    best = {model: merge_split.best(model) for model in range(len(MODELS)) if merge_split.best_by_size[model]}
    return choose(network, best, _one_block(network, CORRECTED))


def _one_block(network: Network, model: int) -> float:
    return exact_length(network, model, network.count(np.zeros(network.nodes, np.int32)))


def _rival(network: Network, model: int, best: Partition) -> list[Cell]:
    whole = _one_block(network, model)
    return [MODELS[model], best.k if best.length < whole else 1, min(best.length, whole), max(whole - best.length, 0.0)]


def _learner(network: Network, key: int, points: Floats, stop: Stop, rng: Generator, until: float) -> Learner:
    return Learner(network, key % len(MODELS), points, rng, stop, until, key >= _JUDGED_SIMPLY)


def _coclusterer(
    relations: Relations, points: Floats, stop: Stop, rng: Generator, until: float
) -> coclustering.Coclusterer:
    return coclustering.Coclusterer(relations, points, rng, stop, until)


def _check(settings: Settings, criteria: tuple[str, ...]) -> None:
    if settings.folds:
        raise InputError("Block models have no cross-validation. Use --resamples, or other values of --seed.")
    if settings.criterion not in criteria:
        raise unknown("criterion", settings.criterion, criteria)


def _row(found: FitScores, variant: str) -> Row:
    numbers = found.log_likelihood, found.parameters, found.scores, found.terms, found.details
    return Row(found.occupied, "ok", variant, "", *numbers, found.occupied)


def _outcome(
    rows: list[Row], by_size: BestBySize, criterion: str, settings: Settings, largest: int, is_partial: bool
) -> Outcome[Codes]:
    outcome = tabulate(rows, criterion, lambda row: by_size[row.k].labels, largest)
    # A criterion that some rows lack has no fair winner.
    choices: Mapping[str, int] = {n: k for n, k in outcome.choices.items() if all(n in row.scores for row in rows)}
    notes = list(outcome.notes)
    if len(rows) > 1 and settings.sizes and outcome.k == rows[0].k > 1:
        notes.append(edge_note(outcome.k, "smaller"))
    if outcome.k == largest < len(outcome.fit):
        notes.append(f"The search stops at {largest:,} blocks; a larger K may be better.")
    outcome = replace(outcome, choices=choices, notes=notes)
    return cut_short(outcome) if is_partial else outcome


def _holding(outcome: Outcome[Any], grouping: Grouping, notes: list[str]) -> Outcome[Grouping]:
    return replace(outcome, fit=grouping, notes=[*notes, *outcome.notes])
