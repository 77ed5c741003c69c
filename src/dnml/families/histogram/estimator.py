"""`dnml.Histogram`."""

from typing import Any, Self

from dnml.arrays import Floats, Ints
from dnml.families.histogram.analysis import FittedHistogram, analyse
from dnml.families.histogram.options import HistogramOptions
from dnml.interface.column_estimator import ColumnEstimator


class Histogram(HistogramOptions, ColumnEstimator):
    """The histogram that describes a column in the fewest nats.

    Attributes
    ----------
    n_components_ : int
    bin_edges_ : ndarray of shape (bins + 1,)
        For `numpy.histogram` and matplotlib.
    counts_, density_ : ndarray of shape (bins,)
    precision_ : float or None
        The spacing of the heaps or, without any, the recording step.
    labels_ : ndarray of shape (rows,)
    selection_ : Selection
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        return self._fitted(analyse(*self._source(X), self._options(), self._settings()))

    def predict(self, X: Any) -> Ints:
        """Each value's bin, from the left; -1 for a blank or a value outside."""
        return self._model.bins.places(self._values(X))

    def score_samples(self, X: Any) -> Floats:
        """The log density, smoothed so that it is finite in empty bins and outside the edges."""
        return self._model.bins.log_density(self._values(X))

    def _expose(self, model: FittedHistogram) -> None:
        self.bin_edges_, self.counts_, self.density_ = model.bins.edges, model.bins.counts, model.bins.density
        self.precision_ = self.selection_.keys["precision"]
