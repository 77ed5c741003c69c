"""Our value for each entry of reference.json, whose `how` says by which independent route its own was found."""

import json
import math
from pathlib import Path

import numpy as np

from dnml import codes, online
from dnml.binning.equal import equal_width_candidate
from dnml.binning.grids import axis_of
from dnml.binning.partition import partitions
from dnml.numerics.sample import sample_of

ENTRIES = json.loads(Path(__file__).with_suffix(".json").read_text())
POISSON = codes.ExponentialFamily(np.exp, np.log, integer_valued=True)


def approximations(n, K):
    names = ("rissanen", "szpankowski", "szpankowski_weinberger")
    values = {name: getattr(codes, f"log_multinomial_complexity_{name}")(n, K) for name in names}
    return values | {"exact": codes.log_multinomial_complexity(n, K)}


def equal_width(x, low, high, bins):
    candidate = equal_width_candidate(axis_of(sample_of(np.array(x, float))), np.linspace(low, high, bins + 1))
    length = candidate.length
    return {"counts": candidate.counts, "without_log_star": length - codes.log_star(bins), "total": length}


def variable_width(cell_counts, K_max):
    found = partitions(np.arange(len(cell_counts) + 1.0), np.cumsum([0.0, *cell_counts]), K_max)
    n = sum(cell_counts)
    lengths = found.fit + found.cuts + codes.log_multinomial_complexity_by_recurrence(n, K_max)
    best = int(lengths.argmin()) + 1
    return {"best_by_K": lengths, "best_K": best, "best_cuts": found.boundaries(best)[1:-1]}


def fisher_integral(s, r):
    box = [(-(2.0**s), 2.0**s), (4.0**-r, math.inf)]
    return 2 * math.pi * math.exp(codes.log_complexity_rissanen(1, lambda _, v: np.diag([1 / v, 0.5 / v**2]), box))


def autoregression(x, order, intercept, known_variance, coded_rows):
    forms = {
        "known_joint": {"variance": known_variance},
        "known_last_point": {"variance": known_variance, "form": "last-point"},
        "unknown_joint": {},
        "snls": {"form": "snls"},
    }
    return {k: online.SNMLAutoregression(order, intercept=intercept, **v).extend(x)[5:] for k, v in forms.items()}


def latent_gaussian(n, K, m, R, eps, empty_clusters_allowed):
    bound = [
        codes.log_gaussian_complexity_bound(r, m, max_squared_norm=R, min_eigenvalue=eps) for r in range(m + 1, n + 1)
    ]
    return codes.log_latent_complexity([0 if empty_clusters_allowed else -math.inf, *[-math.inf] * m, *bound], K)


def naive_bayes(x, levels, z, K):
    length = codes.dnml_naive_bayes(x, z, K, levels=levels)
    return {"x_given_z": length.data, "z": length.labels, "total": length.total}


def gaussian_factor(m, n):
    rest = (m + 1) * math.log(2 / m) - math.lgamma(m / 2)
    return codes.log_gaussian_complexity_bound(n, m, max_squared_norm=1, min_eigenvalue=1) - rest


OURS = {
    "log_multinomial_complexity": lambda n, K: codes.log_multinomial_complexity(n, K),
    "log_multinomial_complexity_approximations": approximations,
    "multinomial_code_length": codes.multinomial_code_length,
    "log_star": codes.log_star,
    "log_star_kraft_partial_sum": lambda k_max: math.fsum(math.exp(-codes.log_star(k + 1)) for k in range(k_max)),
    "snml_categorical": lambda x, K: {
        form.replace("-", "_"): online.SNMLCategorical(K, form=form).extend(x).sum() for form in ("joint", "last-point")
    },
    "histogram_equal_width": equal_width,
    "histogram_variable_width": variable_width,
    "gaussian_1d_fisher_integral": fisher_integral,
    "log_gaussian_1d_complexity": lambda n, s, r: {
        "exact": codes.log_gaussian_1d_complexity(n, s, r),
        "rissanen": codes.log_gaussian_1d_complexity(n, s, r, exact=False),
    },
    "log_scale_family_complexity": lambda family, shape, n, mean_statistic_range: codes.log_scale_complexity(
        n, family.split("_")[0], mean_statistic_range, shape=shape
    ),
    "log_normal_known_variance_complexity": codes.log_normal_mean_complexity,
    "log_gamma_known_scale_complexity": codes.log_gamma_shape_complexity,
    "log_poisson_complexity": lambda n, max_total: codes.log_complexity_by_fourier(n, POISSON, (0, max_total / n)),
    "snml_autoregression": autoregression,
    "log_latent_complexity_naive_bayes": lambda n, K, levels: codes.log_latent_complexity(
        codes.log_naive_bayes_complexities(n, levels), K
    ),
    "log_latent_complexity_gmm_published": latent_gaussian,
    "dnml_naive_bayes": naive_bayes,
    "log_gaussian_A": gaussian_factor,
    "log_gaussian_complexity_exact": lambda m, n, R, eig_range: {
        "exact": codes.log_gaussian_complexity(n, m, max_squared_norm=R, eigenvalue_range=eig_range),
        "published_bound": codes.log_gaussian_complexity_bound(n, m, max_squared_norm=R, min_eigenvalue=eig_range[0]),
    },
    "gaussian_luckiness_code_length": lambda x, mu0, S0, nu, kappa: codes.gaussian_luckiness_code_length(
        x, center=mu0, scatter=S0, nu=nu, kappa=kappa
    ),
    "dnml_gmm_published": lambda x, z, K, R1, R2, lambda1, lambda2, note: (
        codes.dnml_gaussian_published(x, z, K, squared_norm_range=(R1, R2), eigenvalue_range=(lambda1, lambda2)).total
    ),
}


def error_of(group, entry):
    """The largest error as a share of the entry's tolerance."""
    ours, true = OURS[group](**entry["inputs"]), entry["value"]
    pairs = [(ours[name], true[name]) for name in true] if isinstance(true, dict) else [(ours, true)]
    assert all(np.shape(a) == np.shape(b) for a, b in pairs)
    errors = np.hstack([np.abs(np.subtract(a, b)) / np.maximum(1, np.abs(b)) for a, b in pairs])
    return float(errors.max()) / entry["tol"]
