"""Topics as groups of directions, for documents that come with vectors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from dnml.arrays import Floats, Ints, Singles
from dnml.families.topics.model.mixture import AXES, TopicMixture, TopicMixtureFit, label_length, lloyd, unit_rows
from dnml.numerics.stop import Stop
from dnml.records import stored
from dnml.search.contract import Size

_DOCUMENTS_PER_AXIS = 5
_STEPS = (6, 60)
_EM_STEPS = 2
_SPREADS = 2.0 ** np.arange(-8, 7, 2)
"""The variance of the topics' means over that within a topic: the code takes the best."""
_AXES_TRIED = (4, 8, 16, 32, AXES)
_RIDGE = 1e-3
"""Of the mean variance. It keeps copies of a document from earning an endless gain."""


@stored("topic centres")
@dataclass(frozen=True, eq=False)
class Centres:
    origin: Singles
    axes: Singles
    centres: Singles
    """(topics, axes)."""
    variance: float

    def nearness(self, vectors: Singles) -> Floats:
        """Minus half the squared distance to each centre, up to a constant."""
        points, centres = unit_rows((unit_rows(vectors) - self.origin) @ self.axes), self.centres.astype(float)
        return points @ centres.T - (centres * centres).sum(axis=1) / 2

    def shares(self, vectors: Singles) -> Floats:
        """The probability of each topic."""
        return softmax(self.nearness(vectors) / self.variance, axis=1)


class VectorMixture(TopicMixture):
    averaged = 0.5

    def __init__(self, vectors: Singles) -> None:
        self._vectors = vectors
        centred = unit_rows(vectors)
        self._origin = centred.mean(axis=0, dtype=float).astype(np.float32)
        centred -= self._origin
        count = min(AXES, max(2, len(vectors) // _DOCUMENTS_PER_AXIS))
        self._axes = np.linalg.eigh((centred.T @ centred).astype(float))[1][:, ::-1][:, :count].astype(np.float32)
        self._points = centred @ self._axes
        self._scatter = self._points.T.astype(float) @ self._points
        self._scatter += np.eye(len(self._scatter)) * (_RIDGE * self._scatter.diagonal().mean() + 1e-9)
        super().__init__(unit_rows(self._points))

    @property
    def coordinates(self) -> Singles:
        return self._points

    def of_rows(self, rows: Ints) -> "VectorMixture":
        return VectorMixture(self._vectors[rows])

    def starts(self, size: Size) -> int:
        return 4

    def learn(self, members: Singles, is_brief: bool, stop: Stop) -> TopicMixtureFit:
        members = lloyd(self.directions, members, _STEPS[not is_brief])
        return TopicMixtureFit(members, -AXES / 2 * float(self._explained(members).sum()), not is_brief)

    def terms(self, members: Singles) -> dict[str, float]:
        """A Bayesian code for Gaussians with one covariance, less the code without topics.

        The covariance takes up mere spread in any direction, so only real clumps shorten the code. The means differ
        on the first few axes alone, and the code takes the best number of them.
        """
        counts = {min(count, len(self._scatter)) for count in _AXES_TRIED}
        return min((self._terms_on(count, members) for count in sorted(counts)), key=lambda own: sum(own.values()))

    def closeness(self, members: Singles) -> Floats:
        """The mean cosine with each topic's documents."""
        sums = self.directions @ (self.directions.T @ members) - members
        return (sums / np.maximum(members.sum(axis=0) - members, 1)).astype(float)

    def centres(self, members: Singles) -> Centres:
        centres = members.T @ self.directions / (members.sum(axis=0)[:, None] + np.float32(1e-9))
        variance = (1 - float(self._explained(members).sum()) / self.documents) / centres.shape[1]
        return Centres(self._origin, self._axes, centres, max(variance, 1e-6))

    def _terms_on(self, axes: int, members: Any) -> dict[str, float]:
        points, scatter, documents = self._points[:, :axes].astype(float), self._scatter[:axes, :axes], self.documents
        for _ in range(_EM_STEPS):
            sizes, sums = members.sum(axis=0, dtype=float) + 1e-9, members.T @ points
            means = sums / sizes[:, None]
            weights = np.linalg.solve((scatter - means.T @ sums) / documents, means.T)
            members = softmax(points @ weights - (means.T * weights).sum(axis=0) / 2 + np.log(sizes), axis=1)
        sizes, sums = members.sum(axis=0), members.T @ points
        within = scatter - (sums.T / (sizes + 1 / _SPREADS[:, None, None])) @ sums
        fits = documents / 2 * (np.linalg.slogdet(within)[1] - np.linalg.slogdet(scatter)[1])
        centres = axes / 2 * np.log1p(np.outer(_SPREADS, sizes)).sum(axis=1) * (len(sizes) > 1)
        best = (fits + centres).argmin()
        return {
            "vectors given topics": float(fits[best]),
            "centres": float(centres[best]),
            "labels": label_length(members),
        }
