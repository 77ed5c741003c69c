"""Loadings turned so that they are easier to read. All take (factors, columns) loadings."""

from collections.abc import Callable

import numpy as np

from dnml.arrays import Floats


def rotated(loadings: Floats, rotation: str) -> tuple[Floats, Floats]:
    """The pattern, strongest factor first, and the factors' correlations."""
    turn = oriented_turn(loadings, rotation)
    return turn @ loadings, np.linalg.inv(turn @ turn.T).astype(float)


def oriented_turn(loadings: Floats, rotation: str) -> Floats:
    """It puts the strongest factor first, and makes each factor's loadings add up to more than 0."""
    turn = TURNS[rotation](loadings) if len(loadings) > 1 else np.eye(len(loadings))
    turn = turn * np.where((turn @ loadings).sum(axis=1) < 0, -1, 1)[:, None]
    pattern = turn @ loadings
    return turn[np.argsort(-(np.linalg.solve(turn @ turn.T, pattern) * pattern).sum(axis=1), kind="stable")]


def _varimax(loadings: Floats) -> Floats:
    """Kaiser (1958)."""
    unit, turn = loadings / (np.linalg.norm(loadings, axis=0) + 1e-300), np.eye(len(loadings))
    for _ in range(200):
        turned, before = turn @ unit, turn
        left, _, right = np.linalg.svd((turned**3 - turned * np.square(turned).mean(axis=1, keepdims=True)) @ unit.T)
        if np.abs((turn := left @ right) - before).max() < 1e-7:
            break
    return turn


def _promax(loadings: Floats) -> Floats:
    """Hendrickson and White (1964): towards the fourth powers of the varimax loadings."""
    start = _varimax(loadings) @ loadings
    turn = np.linalg.lstsq(loadings.T, (start * np.abs(start) ** 3).T, rcond=None)[0].T
    return turn * np.sqrt(np.linalg.pinv(turn @ turn.T).diagonal())[:, None]


def _oblimin(loadings: Floats) -> Floats:
    """Direct oblimin with delta 0, or quartimin (Jennrich and Sampson 1966), from the varimax solution."""
    from scipy.optimize import minimize

    k = len(loadings)

    def criterion(flat: Floats) -> tuple[float, Floats]:
        lengths = np.linalg.norm(flat.reshape(k, k), axis=0)
        axes = flat.reshape(k, k) / lengths
        pattern = (turn := np.linalg.inv(axes)) @ loadings
        others = np.square(pattern).sum(axis=0) - np.square(pattern)
        slope = -turn.T @ (pattern * others) @ pattern.T
        return float((pattern**2 * others).sum()) / 4, ((slope - axes * (axes * slope).sum(axis=0)) / lengths).ravel()

    found = minimize(criterion, _varimax(loadings).T.ravel(), jac=True, method="L-BFGS-B", tol=1e-12).x.reshape(k, k)
    return np.linalg.inv(found / np.linalg.norm(found, axis=0))


TURNS: dict[str, Callable[[Floats], Floats]] = {
    "varimax": _varimax, "oblimin": _oblimin, "promax": _promax, "none": lambda loadings: np.eye(len(loadings)),
}  # fmt: skip
