"""The published methods as published: the Gaussian experiments, one penalty per coefficient, and the bound in LSC."""

import itertools
import math

import numpy as np
from numpy.random import default_rng
from scipy.special import gammaln, logsumexp, xlogy

import dnml
from benchmarks.dependencies import divergence, f1
from benchmarks.harness import benefit, markdown_table
from benchmarks.mixtures import plot_curves
from benchmarks.regress import PEERS
from dnml.codes import log_multinomial_complexity
from dnml.codes.multinomial import log_complexity_between
from dnml.datasets import make_regression, make_ring

SHARES = {"10 clusters": [0.1] * 10, "5, two of them small": [0.3, 0.3, 0.3, 0.05, 0.05]}
PUBLISHED = "dnml-published"
TINY_CORPORA = [(2, 3, 2, 2), (2, 3, 3, 3), (3, 4, 5, 2), (3, 4, 5, 3), (3, 4, 5, 4)]
SMALL_CORPORA = [
    (10, 10, 50, 2),
    (10, 10, 50, 3),
    (10, 10, 50, 4),
    (30, 20, 200, 2),
    (30, 20, 200, 3),
    (1000, 100, 5000, 2),
]
"""Documents, tokens in each, words, topics."""


def _mixture(shares, n, trial):
    rng = default_rng([len(shares), n, trial])
    labels = rng.choice(len(shares), n, p=shares)
    factors = rng.standard_normal((len(shares), 5, 8)) / 8**0.5
    return rng.normal(0, 3, (len(shares), 5))[labels] + np.einsum(
        "nij,nj->ni", factors[labels], rng.normal(size=(n, 8))
    )


def _choices(X, sizes):
    def published(X):
        return dnml.GaussianMixture(sizes, covariance="full", criterion=PUBLISHED, n_jobs=1).fit(X).selection_.choices

    default, full = dnml.GaussianMixture(sizes, n_jobs=1).fit(X).selection_, published(X)
    return {
        PUBLISHED: full[PUBLISHED], "the same, values / 10": published(X / 10)[PUBLISHED],
        **{name: full[name] for name in ("dnml", "lsc", "aic", "bic")},
        "default": default.k, "bic, any covariance": default.choices["bic"],
    }  # fmt: skip


def gaussian(bench):
    sizes, trials, panels = [50, 100, 300, 1000, 3000], 10, {}
    for title, shares in SHARES.items():
        curves = panels[title] = {}
        for n in sizes:
            chosen = [_choices(_mixture(shares, n, trial), range(1, len(shares) + 4)) for trial in range(trials)]
            for name in chosen[0]:
                curves.setdefault(name, []).append(benefit([one[name] for one in chosen], len(shares)))
    claims = []
    for title, curves in panels.items():
        ours, aic, bic = (float(np.mean(curves[name])) for name in (PUBLISHED, "aic", "bic"))
        measured = f"{ours:.2f}, against {aic:.2f} for AIC and {bic:.2f} for BIC"
        claims.append([title, "DNML has the highest benefit", measured, "yes" if ours > max(aic, bic) else "**no**"])
    return "\n\n".join([
        "## Published methods: the Gaussian experiments",
        f"Benefit over {trials} trials per size, in five columns, after Yamanishi et al. (2019). Their curves and "
        "generator were not available to us, only the design and their claim: that DNML does best, and finds the small "
        "clusters. The centres (normal, standard deviation 3) and the covariances (Wishart, 8 degrees of freedom, mean "
        "the identity) are our settings. All but the last two rows of each experiment use full covariances, as the "
        "published code does. The second row shows that code's dependence on units."
        " A difference of 0.05 between means is within the noise.",
        bench.save_figure(plot_curves(panels, sizes), "clusters-published", "Benefit against sample size"),
        *(
            markdown_table([title, *map(str, sizes), "mean"], [[k, *v, float(np.mean(v))] for k, v in curves.items()])
            for title, curves in panels.items()
        ),
        markdown_table(["", "published", f"mean benefit of {PUBLISHED}", "holds here"], claims),
    ])  # fmt: skip


def penalties(bench):
    from sklearn.covariance import GraphicalLassoCV

    def regression(model, n, d, k, seed):
        X, y, truth = make_regression(n + 1000, d, k, random_state=seed)
        errors = model.fit(X[:n], y[:n]).predict(X[n:]) - y[n:]
        kept = getattr(model, "support_", model.coef_ != 0)
        return np.sqrt(np.mean(errors**2)), kept[truth == 0].mean()

    def graph(model, n, m, seed):
        X, truth = make_ring(n, m, random_state=seed)
        found = model.fit(X).precision_
        return divergence(found, truth), (found[np.abs(truth) < 1e-12] != 0).mean(), f1(found, truth)

    def compared(estimator, peer, measure, shapes, seeds):
        models = {f"lnml-lasso, {p}": estimator(method="lnml-lasso", penalties=p) for p in ("one", "each")}
        models |= {"default": estimator(), type(peer).__name__: peer}
        means = [[np.mean([measure(m, *s, seed) for seed in seeds], axis=0) for m in models.values()] for s in shapes]
        cells = [[" / ".join(f"{value:.2f}" for value in cell) for cell in row] for row in means]
        return list(models), [[", ".join(map(str, s)), *row] for s, row in zip(shapes, cells, strict=True)]

    planted, rings = [(200, 20, 5), (200, 100, 5), (50, 100, 5), (100, 400, 10)], [(100, 20), (1000, 20)]
    names, rows = compared(dnml.SparseRegression, PEERS["LassoCV"], regression, planted, range(1000, 1010))
    graph_names, graph_rows = compared(dnml.GraphicalModel, GraphicalLassoCV(), graph, rings, range(1000, 1005))
    return "\n\n".join([
        "## Published methods: one penalty or many",
        "Planted regressions with noise of 1: test RMSE / share of the useless columns kept, as means over 10 samples.",
        markdown_table(["rows, columns, planted", *names], rows),
        "The double ring: KL divergence / share of the absent edges kept / F1, as means over 5 samples.",
        markdown_table(["rows, variables", *graph_names], graph_rows),
    ])  # fmt: skip


def exact_normaliser(documents, length, words, k):
    """ln of the sum over all corpora and labels. Words add ln C(size, words) per topic, so only the sizes matter."""
    own = np.zeros([length + 1] * (k - 1))
    for counts in itertools.product(range(length + 1), repeat=k - 1):
        if (every := np.array([*counts, length - sum(counts)]))[-1] >= 0:
            own[counts] = math.exp(gammaln(length + 1) + np.sum(xlogy(every, every / length) - gammaln(every + 1)))
    # The largest terms lie near equal sizes, where the transform keeps its digits.
    tokens, axes = documents * length, range(k - 1)
    shape = [tokens + 1] * (k - 1)
    weights = np.fft.irfftn(np.fft.rfftn(own / own.sum(), shape, axes) ** documents, shape, axes)
    sizes = np.argwhere(is_kept := weights > 1e-14)
    by_size = np.array([log_multinomial_complexity(n, words) for n in range(tokens + 1)])
    terms = np.log(weights[is_kept]) + by_size[sizes].sum(axis=1) + by_size[tokens - sizes.sum(axis=1)]
    return documents * math.log(own.sum()) + float(logsumexp(terms))


def lsc_bound(bench):
    rows = []
    for documents, length, words, k in TINY_CORPORA + SMALL_CORPORA:
        bound = documents * log_multinomial_complexity(length, k)
        bound += k * log_complexity_between(documents * length / k, float(words))
        exact = exact_normaliser(documents, length, words, k)
        rows.append([documents, length, words, k, exact, bound, bound - exact])
    return "\n\n".join([
        "## Published methods: the bound in LSC for topics",
        "The logarithm of the normaliser, in nats. The exact one sums over every corpus and every labelling of its "
        "tokens, grouped by the topics' sizes.",
        markdown_table(["documents", "tokens in each", "words", "topics", "exact", "bound", "excess"], rows),
    ])  # fmt: skip


SECTIONS = [gaussian, penalties, lsc_bound]
