"""Each group's means in the data's own units, and their uncertainty."""

from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.mixture.model.gaussian.forms import CORRELATED, OWN, Form
from dnml.records import stored

_MOST_PARAMETERS = 600
_ROWS_PER_PARAMETER = 3


@stored("group-moments")
class GroupMoments(NamedTuple):
    means: Floats
    covariances: Floats
    """(groups, columns, columns), or the variances alone."""


class ProfileErrors(NamedTuple):
    shares: Floats
    means: Floats


def moments_of(columns: Floats, weights: Floats, has_correlations: bool) -> GroupMoments:
    """`weights` is (rows, groups). Each mean and covariance comes from the rows that have its cells."""
    seen, means, covariances = ~np.isnan(columns) * 1.0, [], []
    for own in weights.T:
        means.append(np.nan_to_num(columns) @ own / np.maximum(seen @ own, 1e-300))
        residuals = np.nan_to_num(columns - means[-1][:, None])
        if has_correlations:
            covariances.append((residuals * own) @ residuals.T / np.maximum((seen * own) @ seen.T, 1e-300))
        else:
            covariances.append(residuals**2 @ own / np.maximum(seen @ own, 1e-300))
    return GroupMoments(np.array(means), np.array(covariances))


def profile_errors(
    columns: Floats, fitted: Floats, form: Form, chances: Floats, groups: Ints, weights: Floats
) -> ProfileErrors | None:
    """By the delta method, under the empirical information of the mixture. None if the rows are too few for that.

    `columns` holds the measurements, `fitted` what the components were fitted to, and `chances` is (rows, components).
    """
    (m, _), count, n = fitted.shape, len(groups), float(weights.sum())
    room = min(_MOST_PARAMETERS, np.count_nonzero(weights) / _ROWS_PER_PARAMETER)
    copies = count if form.sharing == OWN else 1
    has_products = form.structure == CORRELATED and count * (1 + m) + copies * m * (m + 1) / 2 <= room
    if count * (1 + m) + copies * m > room:
        return None
    first, second = np.triu_indices(m) if has_products else (np.arange(m), np.arange(m))
    shares = weights @ chances / n
    features = []
    for own in chances.T * weights:
        standard = np.nan_to_num(fitted.T - moments_of(fitted, own[:, None], False).means)
        standard /= np.sqrt(own @ standard**2 / own.sum()) + 1e-9
        products = standard[:, first] * standard[:, second]
        features.append((standard, products - own @ products / own.sum()))

    def scores(responsibilities: Floats, component: int) -> Floats:
        """What the rows tell of every parameter, as far as they belong to this component."""
        linear, products = features[component]
        block = np.zeros((len(weights), count * (1 + m) + copies * len(first)))
        block[:, :count] = (np.arange(count) == component) - shares
        block[:, count + component * m :][:, :m] = linear
        block[:, count * (1 + m) + component % copies * len(first) :][:, : len(first)] = products
        return block * responsibilities[:, None]

    by_group = chances @ (groups[:, None] == np.arange(groups.max() + 1))
    means, seen = moments_of(columns, by_group * weights[:, None], False).means, ~np.isnan(columns)
    observed: Floats | float = 0.0
    slopes = np.zeros((len(means), 1 + len(columns), count * (1 + m) + copies * len(first)))
    for component, group in enumerate(groups):
        own_scores = scores(chances[:, component], component)
        residuals = np.nan_to_num(columns - means[group][:, None]) / (seen @ (weights * by_group[:, group]))[:, None]
        slopes[group] += np.vstack([np.full(len(weights), 1 / n), residuals]) * weights @ own_scores
        observed = observed + own_scores
    information = (np.transpose(observed) * weights) @ observed
    variances = (slopes @ np.linalg.pinv(information, 1e-10, hermitian=True) * slopes).sum(axis=2)
    return ProfileErrors(*(np.sqrt(part.clip(0)) for part in (variances[:, 0], variances[:, 1:])))
