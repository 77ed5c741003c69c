"""Each family's planted data at a usual size. The arguments multiply its rows and its columns."""

import numpy as np

import dnml
from dnml import datasets as made


def _changes(x, y):
    noise = np.random.default_rng(0).normal(size=(10_000 * x, y - 1))
    return [np.c_[made.make_changes(10_000 * x, [3000 * x, 7000 * x]), noise]]


# name: what the usual size is, the estimator, and the arguments of its `fit`.
WORKLOADS = {
    "classes": ("2,000 x 15", dnml.LatentClassModel, lambda x, y: made.make_classes(2000 * x, 15 * y, 5)[:1]),
    "clusters": ("2,000 x 10", dnml.GaussianMixture, lambda x, y: made.make_clusters(2000 * x, 10 * y, 5)[:1]),
    "topics": ("2,000 x 3,000 words", dnml.TopicModel, lambda x, y: made.make_topics(2000 * x, 3000 * y, 10)[:1]),
    "blocks": ("3,000 nodes", dnml.BlockModel, lambda x: made.make_blocks(3000 * x, 8)[:1]),
    "PCA": ("1,000 x 100", dnml.PCA, lambda x, y: [made.make_factors(1000 * x, 100 * y)]),
    "CCA": ("1,000 x (20 + 30)", dnml.CCA, lambda x, y: made.make_views(1000 * x, (20 * y, 30 * y))),
    "NMF": ("500 x 200", dnml.NMF, lambda x, y: [made.make_parts((500 * x, 200 * y), 6)]),
    "NMF of counts": ("500 x 200", dnml.NMF, lambda x, y: [made.make_parts((500 * x, 200 * y), 6, mean_count=2)]),
    "tensor": ("50 x 40 x 30", dnml.TensorFactorization, lambda x, y: [made.make_parts((50 * x, 40 * y, 30))]),
    "convolutive": ("500 x 20", dnml.ConvolutiveNMF, lambda x, y: [made.make_motifs(500 * x, 20 * y)]),
    "Boolean": ("500 x 200", dnml.BooleanFactorization, lambda x, y: [made.make_tiles(500 * x, 200 * y)]),
    "regress": ("500 x 200", dnml.SparseRegression, lambda x, y: made.make_regression(500 * x, 200 * y, 10)[:2]),
    "dependencies": ("500 x 50", dnml.GraphicalModel, lambda x, y: made.make_ring(500 * x, 50 * y)[:1]),
    "histogram": ("10,000 values", dnml.Histogram, lambda x: [made.make_histogram(10_000 * x)]),
    "order": ("10,000 values", dnml.Autoregression, lambda x: [made.make_autoregression(10_000 * x)]),
    "changes": ("10,000 x 1", dnml.ChangePoints, _changes),
    "states": ("2,000 x 2", dnml.HiddenMarkovModel, lambda x, y: made.make_states(2000 * x, 2 * y)[:1]),
    "distribution": ("10,000 values", dnml.Distribution, lambda x: [made.make_distribution(10_000 * x)]),
}


def has_columns(name):
    return WORKLOADS[name][2].__code__.co_argcount == 2


def fitting(name, rows=1, columns=1, **parameters):
    """A call that fits the family's estimator, on one thread unless `n_jobs` says otherwise."""
    _, estimator, make = WORKLOADS[name]
    data, model = make(rows, columns) if has_columns(name) else make(rows), estimator()
    known = model.get_params()
    model.set_params(**{key: value for key, value in ({"n_jobs": 1} | parameters).items() if key in known})
    return lambda: model.fit(*data)
