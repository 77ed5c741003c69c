"""A position among the subsets, with the arrays that the kernels update."""

import math

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats, Ints
from dnml.families.regress.model.fit import MOST_COLUMNS
from dnml.families.regress.model.moves import Visited, greedy_step, remember
from dnml.families.regress.model.problem import Problem
from dnml.families.regress.model.updates import COLUMNS, CURSOR, LOG_DETERMINANT, SIZE, SLAB, SQUARES, WORK, State

_SPARE_ROWS = 400


class Walk:
    def __init__(self, problem: Problem) -> None:
        design, (d, rank) = problem.design, problem.z.shape
        widths = np.diff(design.starts)
        room = min(int(np.sort(widths)[::-1][: design.most].sum()), max(MOST_COLUMNS, 2 * widths.max(initial=0)))
        slots, widest = min(d, room + _SPARE_ROWS), int(widths.max(initial=0))
        block_starts = np.append(0, np.cumsum(widths * (widths + 1) // 2))
        self.problem, self.background = problem, math.nan
        self.state = State(
            problem.z, np.ones(rank), design.starts, problem.size_costs, np.zeros(4, np.int64),
            np.array([0, 0, 1, problem.degrees, problem.floor]), np.zeros(d), np.zeros(block_starts[-1]), block_starts,
            np.zeros(room, np.int64), np.full(d, -1), np.zeros((room, room)), np.zeros(room), np.zeros((slots, d)),
            np.full(d, -1), np.full(slots, -1), np.zeros(d), np.zeros(room), np.zeros((widest + 1, widest)),
        )  # fmt: skip
        sizes = design.most + 1
        self.visited = Visited(np.full(sizes, np.inf), np.full((sizes, room + 1), -1), np.zeros(design.variables))
        self._variable_of = np.repeat(np.arange(design.variables), widths)
        self._wide = [(v, np.tril_indices(widths[v])) for v in np.flatnonzero(widths > 1)]
        self._own_blocks, self._own_scores, self._root = np.zeros(0), np.zeros(0), np.zeros((0, 0))

    @property
    def columns(self) -> Ints:
        return self.state.members[: self.state.counts[COLUMNS]].copy()

    @property
    def size(self) -> int:
        return int(self.state.counts[SIZE])

    @property
    def work(self) -> int:
        """Roughly the multiplications so far. Unlike a clock, it gives the same budget on every machine."""
        return int(self.state.counts[WORK])

    def variables(self, columns: Ints) -> tuple[int, ...]:
        return tuple(sorted(set(self._variable_of[columns].tolist())))

    def best_columns(self, size: int) -> Ints:
        row = self.visited.columns[size]
        return row[: row.argmin()].copy()

    def restart(self, columns: Ints, background: float, slab: float) -> None:
        """Compute the state afresh, which also clears the rounding errors of earlier updates."""
        problem, state, k = self.problem, self.state, len(columns)
        if background != self.background:
            self._set_background(background)
        if (state.slots[columns] < 0).any():
            state.gram[:k] = (problem.z[columns] * state.weights) @ problem.z.T
            state.slots[:], state.owners[:], state.counts[CURSOR] = -1, -1, 0
            state.slots[columns], state.owners[:k] = np.arange(k), columns
            state.counts[WORK] += problem.z.size * (1 + k // 8)
        gram = state.gram[state.slots[columns]]
        factor = np.linalg.cholesky(gram[:, columns] + np.eye(k) / slab)
        self._root = root = np.linalg.inv(factor)
        whitened, loads = root @ gram, root @ self._own_scores[columns]
        state.places[:] = -1
        state.members[:k], state.places[columns] = columns, np.arange(k)
        state.inverse[:k, :k], state.coefficients[:k] = root.T @ root, loads @ root
        state.scores[:] = self._own_scores - loads @ whitened
        state.blocks[:] = self._own_blocks - self._blocks(whitened.T)
        state.counts[COLUMNS], state.counts[SIZE] = k, len(self.variables(columns))
        state.counts[WORK] += k * k * (len(problem.z) // 8 + 2 * k)
        state.sums[SQUARES] = problem.outside + state.weights @ problem.target**2 - loads @ loads
        state.sums[LOG_DETERMINANT] = 2 * np.log(factor.diagonal()).sum() + k * math.log(slab)
        state.sums[SLAB] = slab
        remember(state, self.visited)

    def climb(self, least: int = 0) -> None:
        """Add the best variable until the code has clearly turned, and the size is at least `least`."""
        shortest, at = remember(self.state, self.visited), self.size
        while self.size < max(least, at + 10 + at // 2):
            if math.isnan(length := greedy_step(self.state, self.visited, True)):
                return
            if length < shortest:
                shortest, at = length, self.size

    def descend(self) -> None:
        while not math.isnan(greedy_step(self.state, self.visited, False)):
            pass

    def draw(self, count: int, rng: Generator) -> tuple[Floats, float]:
        """Coefficients from their posterior, and the noise variance. Valid straight after `restart`."""
        problem, state, columns = self.problem, self.state, self.columns
        variance, k = max(state.sums[SQUARES], problem.floor) / problem.degrees, len(columns)
        slab_part = state.coefficients[:k] + math.sqrt(variance) * rng.standard_normal((count, k)) @ self._root
        draws = np.zeros((count, len(problem.z)))
        if self.background:
            draws = math.sqrt(variance * self.background) * rng.standard_normal(draws.shape)
            noise = math.sqrt(variance) * rng.standard_normal((count, len(problem.target)))
            left = problem.target - slab_part @ problem.z[columns] - draws @ problem.z - noise
            draws += self.background * (left * state.weights) @ problem.z.T
        draws[:, columns] += slab_part
        return draws, variance

    def _set_background(self, background: float) -> None:
        problem, state, self.background = self.problem, self.state, background
        state.weights[:] = 1 / (1 + background * problem.spectrum)
        state.slots[:], state.owners[:] = -1, -1
        self._own_blocks = self._blocks(problem.z * np.sqrt(state.weights))
        self._own_scores = problem.z @ (state.weights * problem.target)
        state.counts[WORK] += 6 * problem.z.size

    def _blocks(self, z: Floats) -> Floats:
        starts, at, blocks = self.state.starts, self.state.block_starts, np.empty(len(self.state.blocks))
        blocks[at[:-1]] = np.einsum("ji,ji->j", z, z)[starts[:-1]]
        for v, triangle in self._wide:
            part = z[starts[v] : starts[v + 1]]
            blocks[at[v] : at[v + 1]] = (part @ part.T)[triangle]
        return blocks
