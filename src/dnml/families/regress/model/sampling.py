"""The mixture of all the paid codes, by Gibbs sampling."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats, Ints
from dnml.families.regress.model.fit import Estimate, linear_estimate
from dnml.families.regress.model.moves import sweep
from dnml.families.regress.model.walk import Walk

_SWEEPS, _WINDOW, _LEAST_ROUNDS, _DRAWS = 12, 5, 6, 96
_BUDGET = 1e9


class PosteriorSample(NamedTuple):
    inclusion: Floats
    estimate: Estimate


def sample(walk: Walk, columns: Ints, level: int | None, rounds: int, rng: Generator) -> PosteriorSample:
    """`level` is the place of the first background in its grid; None keeps it at 0 throughout.

    A round redraws the two variances and sweeps the variables. A large problem gets fewer rounds.
    """
    problem, design, began = walk.problem, walk.problem.design, walk.work
    inclusions, means, draws, variances = [], [], [], []
    for done in range(rounds):
        if done >= _LEAST_ROUNDS and walk.work - began > _BUDGET:
            break
        levels = np.zeros(1, int) if level is None else _window(level, len(problem.backgrounds), rng)
        lengths = problem.lengths(columns, problem.backgrounds[levels]) + problem.background_costs[levels, None]
        row, slab = divmod(int((rng.gumbel(size=lengths.shape) - lengths).argmax()), lengths.shape[1])
        level = None if level is None else int(levels[row])
        walk.restart(columns, float(problem.backgrounds[levels[row]]), float(problem.slabs[slab]))
        drawn, variance = walk.draw(8 if done < 2 * _LEAST_ROUNDS else 3, rng)
        inclusion, mean = np.zeros(design.variables), np.zeros(len(design.x))
        sweep(walk.state, walk.visited, _SWEEPS, walk.background, inclusion, mean, rng)
        columns = walk.columns
        inclusions.append(inclusion / _SWEEPS)
        means.append(mean / _SWEEPS)
        draws.append(drawn)
        variances.append(variance)
    kept = slice(len(means) // 8 + 1, None)
    mean, drawn = np.mean(means[kept], axis=0), np.concatenate(draws[kept])
    drawn = drawn[:: -(-len(drawn) // _DRAWS)]
    spread, noise = (drawn - mean) / math.sqrt(len(drawn)), math.sqrt(np.mean(variances[kept]))
    estimate = linear_estimate(np.arange(len(mean)), mean, spread, noise, design.rows)
    return PosteriorSample(np.mean(inclusions[kept], axis=0), estimate)


def _window(level: int, levels: int, rng: Generator) -> Ints:
    """Neighbours of a level. The window is placed at random, so a draw within it keeps the law."""
    first = level - int(rng.integers(_WINDOW))
    return np.arange(max(first, 0), min(first + _WINDOW, levels))
