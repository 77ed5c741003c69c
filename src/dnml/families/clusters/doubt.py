"""The numbers of groups that other descriptions of the same rows would give."""

from itertools import accumulate

from dnml.families.clusters.fitting import Attempt
from dnml.families.clusters.model.joining import STRAY
from dnml.families.clusters.search import GROUPS, Tree
from dnml.report.certainty import PLAUSIBLE_NATS, Doubt, in_nats

_MISFIT_REACH = 20.0
"""Nats within which the next level is plausible, if the components are not Gaussian."""


def doubt_of(best: Attempt, reach: float) -> Doubt | None:
    """Rival mixtures are joined as the chosen one was.

    They are those with nearly as short a code. Where a group needs several components the model is wrong and its
    margins mean little, so a coarser mixture and a finer one are heard too, whatever their codes.
    """
    family, outcome = best.family, best.outcome
    if outcome.criterion != GROUPS or not family.is_joined(outcome.fit):
        return None
    tree, lengths = family.tree(outcome.fit), in_nats(outcome.table, GROUPS)
    parts, real = tree.fit.size.k, _without_strays(tree)
    close = [k for k, length in lengths.items() if k > parts and length <= lengths[outcome.k] + reach]
    wanted = [max(outcome.k, parts // 2), parts + 2] if real > outcome.k else []
    others = {min(outcome.fits, key=lambda k: abs(k - own)) for own in wanted} - {parts}
    counts = {k: _near_levels(family.tree_of(outcome.fits[k])) for k in {*close, *others}}
    rivals = {count for own in counts.values() for count in own if count in lengths}
    if not tree.grouper.are_gaussian:
        beside = [k for k in (outcome.k - 1, outcome.k + 1) if k in lengths and k <= real]
        rivals |= {k for k in beside if lengths[k] <= lengths[outcome.k] + _MISFIT_REACH}
    return Doubt(sorted(rivals), [*range(real + 1, parts + 1), *(k for k in close if k not in rivals)])


def _without_strays(tree: Tree) -> int:
    return 1 + sum(join.reason != STRAY for join in tree.joins)


def _near_levels(tree: Tree) -> list[int]:
    lengths = list(accumulate((-join.nats for join in reversed(tree.joins)), initial=0.0))[: _without_strays(tree)]
    return [k for k, length in enumerate(lengths, 1) if length <= min(lengths) + PLAUSIBLE_NATS]
