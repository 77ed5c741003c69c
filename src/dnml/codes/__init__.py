"""Code lengths in nats, as pure functions of counts and statistics."""

from dnml.codes.approximations import (
    log_multinomial_complexity_rissanen,
    log_multinomial_complexity_szpankowski,
    log_multinomial_complexity_szpankowski_weinberger,
)
from dnml.codes.gaussian import (
    gaussian_code_length_published,
    log_gaussian_complexity,
    log_gaussian_complexity_bound,
)
from dnml.codes.integers import log_star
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

__all__ = [
    "DecomposedLength",
    "dnml_gaussian_published",
    "dnml_mixture",
    "dnml_naive_bayes",
    "gaussian_code_length_published",
    "gaussian_luckiness_code_length",
    "log_gaussian_complexity",
    "log_gaussian_complexity_bound",
    "log_latent_complexity",
    "log_multinomial_complexity",
    "log_multinomial_complexity_by_recurrence",
    "log_multinomial_complexity_rissanen",
    "log_multinomial_complexity_szpankowski",
    "log_multinomial_complexity_szpankowski_weinberger",
    "log_naive_bayes_complexities",
    "log_star",
    "multinomial_code_length",
]
