import numpy as np
import pytest
from scipy.special import softmax

from dnml.families.classes.model.loosening import loosen
from dnml.mixture.model.categorical.data import prepare
from dnml.mixture.model.categorical.em import log_joint


def by_definition(rows, state):
    """Each row in turn takes the classes' predictive chances, counted afresh without one copy of it."""
    shares = softmax(log_joint(rows.cells, rows.bounds, state), axis=1)
    given = np.zeros((len(shares), rows.bounds[-1]))
    np.put_along_axis(given, rows.cells.astype(int), 1.0, axis=1)
    given[:, 0] = 1
    for row in [*range(len(shares))] * 5:
        counts = given.T @ (shares * (rows.weights - (np.arange(len(shares)) == row))[:, None]) + 0.3
        answered, has_answer = np.add.reduceat(counts, rows.bounds[:-1]), rows.cells[row] > 0
        shares[row] = softmax(np.log(counts[0]) + np.log(counts[rows.cells[row]] / answered)[has_answer].sum(axis=0))
    return (shares * rows.weights[:, None]).T @ given


@pytest.mark.parametrize(("items", "classes"), [(3, 2), (17, 9), (700, 3)])
def test_a_sweep_judges_each_row_without_itself(items, classes):
    rng = np.random.default_rng(items)
    rows = prepare(rng.integers(-1, 3, (items, 40), np.int32), np.full(items, 3))[0]
    state = rng.exponential(size=(classes, rows.bounds[-1]))
    assert loosen(rows.cells, rows.weights, rows.bounds, state) == pytest.approx(by_definition(rows, state), abs=1e-3)
