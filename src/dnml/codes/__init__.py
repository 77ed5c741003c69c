"""Code lengths in nats, as pure functions of counts and statistics."""

from dnml.codes.approximations import (
    log_multinomial_complexity_rissanen,
    log_multinomial_complexity_szpankowski,
    log_multinomial_complexity_szpankowski_weinberger,
)
from dnml.codes.asymptotic import gaussian_1d_code_length, log_complexity_rissanen, log_gaussian_1d_complexity
from dnml.codes.fourier import ExponentialFamily, log_complexity_by_fourier
from dnml.codes.gaussian import gaussian_code_length_published, log_gaussian_complexity, log_gaussian_complexity_bound
from dnml.codes.gfunction import (
    log_complexity_by_g_function,
    log_gamma_shape_complexity,
    log_normal_mean_complexity,
    log_scale_complexity,
)
from dnml.codes.integers import log_star
from dnml.codes.joint import lsc_mixture
from dnml.codes.latent import log_latent_complexity
from dnml.codes.luckiness import gaussian_luckiness_code_length
from dnml.codes.mixture import (
    DecomposedLength,
    dnml_gaussian_published,
    dnml_mixture,
    dnml_naive_bayes,
    log_naive_bayes_complexities,
)
from dnml.codes.multinomial import (
    log_multinomial_complexity,
    log_multinomial_complexity_by_recurrence,
    multinomial_code_length,
)
from dnml.codes.quadrature import NotConvergedError

__all__ = [
    "DecomposedLength",
    "ExponentialFamily",
    "NotConvergedError",
    "dnml_gaussian_published",
    "dnml_mixture",
    "dnml_naive_bayes",
    "gaussian_1d_code_length",
    "gaussian_code_length_published",
    "gaussian_luckiness_code_length",
    "log_complexity_by_fourier",
    "log_complexity_by_g_function",
    "log_complexity_rissanen",
    "log_gamma_shape_complexity",
    "log_gaussian_1d_complexity",
    "log_gaussian_complexity",
    "log_gaussian_complexity_bound",
    "log_latent_complexity",
    "log_multinomial_complexity",
    "log_multinomial_complexity_by_recurrence",
    "log_multinomial_complexity_rissanen",
    "log_multinomial_complexity_szpankowski",
    "log_multinomial_complexity_szpankowski_weinberger",
    "log_naive_bayes_complexities",
    "log_normal_mean_complexity",
    "log_scale_complexity",
    "log_star",
    "lsc_mixture",
    "multinomial_code_length",
]
