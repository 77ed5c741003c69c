"""From components to groups: two parts are one group unless a valley lies between them. Our extension."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from dnml.arrays import Floats, Ints
from dnml.families.clusters.model.cloud import least_tested
from dnml.families.clusters.model.valleys import Crossing, crossing, parting

STRAY, PLAIN, VALLEY, GAUSSIAN = "stray", "plain", "valley", "gaussian"
CLEAR_NATS = 5.0
"""Evidence that counts as clear: odds of about 150 to 1."""
SMALLNESS = 1 / 3
"""Nats per column, up to ten, for each factor of e by which a group is smaller than a quarter of the rows."""
_NEIGHBOURS = 10
_ONE_SIDED = 0.1
"""The weight of a neighbour who has nearer ones. Outliers have many such, and should tie nothing together."""
_LEAST_NATS = 0.01
_LEAST_ROWS = 3


class Join(NamedTuple):
    kept: int
    gone: int
    """Each group is named by one of its components."""
    nats: float
    """What keeping the two apart saves. Below 0 they are one group."""
    reason: str


class LabelledRows(NamedTuple):
    rows: Floats
    """(rows, few columns), in which distances mean something."""
    weights: Floats
    labels: Ints
    """Every component has a row."""
    log_densities: Floats
    are_gaussian: bool


def least_group(n: float) -> float:
    """Fewer rows than this are strays: fewer than ten, and under a fiftieth of all. Three are always needed."""
    return min(max(_LEAST_ROWS, min(10.0, n / 50)), n / 10)


def groups_after(joins: Sequence[Join], components: int) -> Ints:
    groups = np.arange(components)
    for join in joins:
        groups[groups == join.gone] = join.kept
    return groups


def joins_of(data: LabelledRows, apart_saving: Callable[[Ints], float]) -> list[Join]:
    """All of them down to one group, those that shorten the code first.

    `apart_saving` gives the nats that some components save as Gaussian groups, over one cloud of another shape.
    """
    terrain = _Terrain(data)
    strays = terrain.strays()
    joined = terrain.extended(strays, until_valley=True)
    hills, is_stray = groups_after(joined, terrain.count), np.isin(np.arange(terrain.count), [j.gone for j in strays])
    is_tested = (np.bincount(data.labels) >= least_tested(data.rows.shape[1])) & ~is_stray
    savings = np.zeros(terrain.count)
    for hill in np.unique(hills):
        if (count := np.count_nonzero(is_tested & (hills == hill))) > 1:
            saving = apart_saving(np.flatnonzero((hills == hill) & ~is_stray))
            savings[is_tested & (hills == hill)] = max(saving, 0.0) / (count - 1)
    if savings.any():
        joined = terrain.extended(strays, until_valley=True, apart=savings > 0)
    joins = terrain.extended(joined, until_valley=False)
    for place, join in enumerate(joins[len(joined) :], len(joined)):
        groups = groups_after(joins[:place], terrain.count)
        saving = min(savings[groups == own].max() for own in (join.kept, join.gone))
        pair = np.flatnonzero(np.isin(groups, join[:2]) & ~is_stray)
        # A faint valley understates how far apart two Gaussian groups are.
        if max(saving, join.nats) < CLEAR_NATS and len(pair) == 2 and is_tested[pair].all():
            saving = max(saving, apart_saving(pair))
        if join.nats < saving:
            joins[place] = join._replace(nats=float(saving), reason=GAUSSIAN)
    return joins


class _Terrain:
    """Which components touch, and how the rows thin out where they do."""

    def __init__(self, data: LabelledRows) -> None:
        rows, weights, labels, log_densities, _ = self._data = data
        self.count = count = int(labels.max()) + 1
        self._sizes = np.bincount(labels, weights)
        self._heights = np.array([np.median(log_densities[labels == own]) for own in range(count)])
        self._centres = np.array([np.average(rows[labels == k], 0, weights[labels == k]) for k in range(count)])
        self._crossings: dict[tuple[int, int], Crossing] = {}
        self._links, self._crossed = np.zeros((2, count, count))
        self._rows_in = np.bincount(labels)
        if count > 1:
            n, width = len(rows), min(_NEIGHBOURS, len(rows) - 1)
            own, other = np.repeat(np.arange(n), width), KDTree(rows).query(rows, width + 1)[1][:, 1:].ravel()
            strengths = np.where(np.isin(other * n + own, own * n + other), 1, _ONE_SIDED)
            np.add.at(self._links, (labels[own], labels[other]), strengths)
            self._links += self._links.T
            # A small component's rows would have to look outside it for ten neighbours.
            heeded = np.clip(self._rows_in[labels[own]] // 3, 1, width)
            np.add.at(self._crossed, (labels[own], labels[other]), (np.tile(np.arange(width), n) < heeded) / heeded)
            self._crossed += self._crossed.T

    def strays(self) -> list[Join]:
        is_stray = self._sizes < least_group(float(self._sizes.sum()))
        if is_stray.all():
            return []
        hosts = np.flatnonzero(~is_stray)
        return [
            Join(int(hosts[self._distances(own)[hosts].argmin()]), own, -_LEAST_NATS, STRAY)
            for own in np.flatnonzero(is_stray).tolist()
        ]

    def extended(self, joins: Sequence[Join], until_valley: bool, apart: np.ndarray | None = None) -> list[Join]:
        """Of the pairs that may be joined, the one whose rows are most often each other's neighbours goes first.

        No two of the components that `apart` marks come together.
        """
        joins, data = list(joins), self._data
        is_host = ~np.isin(np.arange(self.count), [join.gone for join in joins if join.reason == STRAY])
        touching = np.argwhere(np.triu(self._links * np.outer(is_host, is_host), 1)).tolist()
        while len(joins) < self.count - 1:
            groups = groups_after(joins, self.count)
            of_rows, volumes = groups[data.labels], np.bincount(groups, self._links.sum(axis=1))
            heights = {own: float(np.median(data.log_densities[of_rows == own])) for own in set(groups.tolist())}
            is_marked = np.isin(groups, [] if apart is None else groups[apart])
            pairs = [(a, b) for a, b in touching if groups[a] != groups[b] and not (is_marked[a] and is_marked[b])]
            if not pairs and not until_valley:
                pairs = [self._nearest(groups, is_host)]
            mixing, nats = dict[tuple[int, int], float](), dict[tuple[int, int], float]()
            close = set[tuple[int, int]]()
            for a, b in pairs:
                pair = min(int(groups[a]), int(groups[b])), max(int(groups[a]), int(groups[b]))
                mixing[pair] = mixing.get(pair, 0.0) + self._links[a, b] / (volumes[list(pair)].min() + 1e-9)
                height = np.exp(min(0.0, self._heights[[a, b]].min() - min(heights[own] for own in pair)))
                nats[pair] = min(nats.get(pair, np.inf), self._crossing(a, b).nats(height))
                if not self._crossing(a, b).is_gulf:
                    close.add(pair)
            # Where rows vary far more along a gulf than across it, their neighbours may well lie on the other side.
            for pair in close:
                first, second = (groups == own for own in pair)
                smaller = min(self._rows_in[first].sum(), self._rows_in[second].sum())
                # A heap of equal rows is one point here, whose neighbours cannot but lie outside it.
                if smaller >= _LEAST_ROWS:
                    crossed = self._crossed[np.ix_(first, second)].sum()
                    nats[pair] = min(nats[pair], parting(crossed / smaller, smaller))
                    nats[pair] -= self._smallness(min(self._sizes[first].sum(), self._sizes[second].sum()))
            if not (open_pairs := [pair for pair in nats if nats[pair] < 0 or not until_valley]):
                break
            pair = max(open_pairs, key=mixing.__getitem__)
            saved = min(nats[pair], -_LEAST_NATS) if until_valley else max(nats[pair], _LEAST_NATS)
            joins.append(Join(*pair, float(saved), PLAIN if until_valley else VALLEY))
        return joins

    def _smallness(self, size: float) -> float:
        """A real kind has lumps, the more so in many columns. Only Gaussian groups are taken to have none."""
        columns = 0 if self._data.are_gaussian else min(self._data.rows.shape[1], 10)
        return SMALLNESS * columns * max(0.0, math.log(self._sizes.sum() / (4 * size)))

    def _distances(self, component: int) -> Floats:
        return np.linalg.norm(self._centres - self._centres[component], axis=1)

    def _nearest(self, groups: Ints, is_host: np.ndarray) -> tuple[int, int]:
        distances = np.array([self._distances(own) for own in range(self.count)])
        distances[(groups[:, None] == groups) | ~np.outer(is_host, is_host)] = np.inf
        return divmod(int(distances.argmin()), self.count)

    def _crossing(self, a: int, b: int) -> Crossing:
        if (a, b) not in self._crossings:
            rows, weights, labels, *_ = self._data
            both = (labels == a) | (labels == b)
            # Neither a thinned sample's weights nor routine repeats add to the evidence.
            unit = min(np.median(weights[own]) for own in (labels == min(a, b, key=self._sizes.__getitem__), both))
            self._crossings[a, b] = crossing(rows[both], weights[both] / unit, labels[both] == b)
        return self._crossings[a, b]
