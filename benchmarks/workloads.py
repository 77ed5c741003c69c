"""Each family's planted data at a usual size. The argument multiplies the amount of data."""

import dnml
from dnml import datasets as made

# name: what the usual size is, the estimator, and the arguments of its `fit`.
WORKLOADS = {
    "classes": ("2,000 x 15", dnml.LatentClassModel, lambda x: made.make_classes(2000 * x, 15, 5)[:1]),
    "clusters": ("2,000 x 10", dnml.GaussianMixture, lambda x: made.make_clusters(2000 * x, 10, 5)[:1]),
    "topics": ("2,000 documents", dnml.TopicModel, lambda x: made.make_topics(2000 * x, 3000, 10)[:1]),
    "blocks": ("3,000 nodes", dnml.BlockModel, lambda x: made.make_blocks(3000 * x, 8)[:1]),
    "PCA": ("1,000 x 100", dnml.PCA, lambda x: [made.make_factors(1000 * x, 100)]),
    "CCA": ("1,000 x (20 + 30)", dnml.CCA, lambda x: made.make_views(1000 * x, (20, 30))),
    "NMF": ("500 x 200", dnml.NMF, lambda x: [made.make_parts((500 * x, 200), 6)]),
    "NMF of counts": ("500 x 200", dnml.NMF, lambda x: [made.make_parts((500 * x, 200), 6, mean_count=2)]),
    "tensor": ("50 x 40 x 30", dnml.TensorFactorization, lambda x: [made.make_parts((50 * x, 40, 30))]),
    "convolutive": ("500 x 20", dnml.ConvolutiveNMF, lambda x: [made.make_motifs(500 * x)]),
    "Boolean": ("500 x 200", dnml.BooleanFactorization, lambda x: [made.make_tiles(500 * x, 200)]),
    "regress": ("500 x 200", dnml.SparseRegression, lambda x: made.make_regression(500 * x, 200, 10)[:2]),
    "dependencies": ("500 x 100", dnml.GraphicalModel, lambda x: made.make_ring(500 * x, 100)[:1]),
    "histogram": ("10,000 values", dnml.Histogram, lambda x: [made.make_histogram(10_000 * x)]),
    "order": ("10,000 values", dnml.Autoregression, lambda x: [made.make_autoregression(10_000 * x)]),
    "changes": ("10,000 values", dnml.ChangePoints, lambda x: [made.make_changes(10_000 * x, [3000 * x, 7000 * x])]),
    "distribution": ("10,000 values", dnml.Distribution, lambda x: [made.make_distribution(10_000 * x)]),
}
