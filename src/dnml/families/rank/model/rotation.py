"""Loadings turned so that they are easier to read."""

import numpy as np

from dnml.arrays import Floats


def varimax(loadings: Floats) -> Floats:
    """Kaiser's (1958) rotation of (factors, columns) loadings, strongest factor first."""
    if len(loadings) < 2:
        return loadings
    unit, turn = loadings / (np.linalg.norm(loadings, axis=0) + 1e-300), np.eye(len(loadings))
    for _ in range(200):
        turned, before = turn @ unit, turn
        left, _, right = np.linalg.svd((turned**3 - turned * np.square(turned).mean(axis=1, keepdims=True)) @ unit.T)
        if np.abs((turn := left @ right) - before).max() < 1e-7:
            break
    rotated = turn @ loadings
    rotated *= np.where(rotated.sum(axis=1) < 0, -1, 1)[:, None]
    return rotated[np.argsort(-np.square(rotated).sum(axis=1), kind="stable")]
