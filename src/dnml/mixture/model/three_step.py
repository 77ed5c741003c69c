"""Groups related to other variables, allowing for the rows that were put in the wrong group.

Covariates follow the maximum-likelihood method of Vermunt (2010), and outcomes the weights of
Bolck, Croon and Hagenaars (2004). Both start from each row's most probable group.
"""

from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.mixture.model.posterior import posterior

# Keeps coefficients finite where a covariate separates groups perfectly, and moves no others visibly.
_RIDGE = 1e-6


class Estimates(NamedTuple):
    values: Floats
    covariance: Floats

    @property
    def errors(self) -> Floats:
        return np.sqrt(np.maximum(np.diag(self.covariance), 0)).reshape(self.values.shape)


def confusion(memberships: Floats, weights: Floats) -> Floats:
    """Entry (k, j) is the probability that a row of group k is labelled j."""
    labelled = memberships.argmax(axis=1)[:, None] == np.arange(memberships.shape[1])
    table = (memberships * weights[:, None]).T @ labelled
    return table / table.sum(axis=1, keepdims=True)


def regress_groups(covariates: Floats, labels: Ints, errors: Floats, weights: Floats) -> Estimates:
    """The log-odds of each group against group 0, as (groups - 1, 1 + covariates) with the intercept first."""
    from scipy.optimize import minimize

    center, scale = covariates.mean(axis=0), covariates.std(axis=0)
    design = np.column_stack([np.ones(len(labels)), (covariates - center) / scale])
    shape, evidence = (len(errors) - 1, design.shape[1]), np.log(np.maximum(errors[:, labels].T, 1e-300))

    def memberships(flat: Floats) -> tuple[Floats, Floats, Floats]:
        odds = np.column_stack([np.zeros(len(design)), design @ flat.reshape(shape).T])
        (before, normaliser), (after, joint) = posterior(odds), posterior(odds + evidence)
        return before[:, 1:], after[:, 1:], joint - normaliser

    def loss(flat: Floats) -> tuple[float, Floats]:
        before, after, log_likelihoods = memberships(flat)
        gradient = ((before - after) * weights[:, None]).T @ design
        return float(_RIDGE / 2 * flat @ flat - weights @ log_likelihoods), gradient.ravel() + _RIDGE * flat

    def hessian(flat: Floats) -> Floats:
        def spread(shares: Floats) -> Floats:
            own = (shares[:, :, None] * design[:, None]).reshape(len(design), -1)
            diagonal = np.tile((own * weights[:, None]).T @ design, shape[0])
            return diagonal * np.kron(np.eye(shape[0]), np.ones((shape[1],) * 2)) - (own.T * weights) @ own

        before, after, _ = memberships(flat)
        return spread(before) - spread(after) + _RIDGE * np.eye(len(flat))

    found = minimize(loss, np.zeros(np.prod(shape)), jac=True, hess=hessian, method="trust-exact").x
    to_units = np.diag(np.r_[1, 1 / scale])
    to_units[0, 1:] = -center / scale
    to_units = np.kron(np.eye(shape[0]), to_units)
    return Estimates((to_units @ found).reshape(shape), to_units @ np.linalg.pinv(hessian(found)) @ to_units.T)


def group_means(outcome: Floats, labels: Ints, errors: Floats, weights: Floats) -> Estimates:
    """Each group's mean of one outcome, with sandwich standard errors."""
    corrected = np.linalg.pinv(errors)[labels]
    sizes = weights @ corrected
    means = (weights * outcome) @ corrected / sizes
    influence = corrected * (outcome[:, None] - means) / sizes
    return Estimates(means, (influence.T * weights) @ influence)


def regress_traits(covariates: Floats, means: Floats, covariances: Floats, weights: Floats) -> Estimates:
    """(traits, 1 + covariates) slopes. Posterior means shrink towards 0 by their variance, which is undone first."""
    reliability = np.eye(means.shape[1]) - np.tensordot(weights / weights.sum(), covariances, 1)
    return _least_squares(covariates, means @ np.linalg.pinv(reliability), weights)


def regress_on_traits(outcome: Floats, means: Floats, weights: Floats) -> Estimates:
    """(1, 1 + traits) slopes. As predictors, posterior means need no correction."""
    return _least_squares(means, outcome[:, None], weights)


def _least_squares(predictors: Floats, targets: Floats, weights: Floats) -> Estimates:
    """With sandwich standard errors. The intercept is at the predictors' means."""
    scale = np.append(1, predictors.std(axis=0) + 1e-300)
    design = np.column_stack([np.ones(len(weights)), predictors - predictors.mean(axis=0)]) / scale
    leverage = design @ np.linalg.pinv((design.T * weights) @ design)
    slopes = (targets.T * weights) @ leverage
    influence = ((targets - design @ slopes.T)[:, :, None] * (leverage / scale)[:, None]).reshape(len(design), -1)
    return Estimates(slopes / scale, (influence.T * weights) @ influence)
