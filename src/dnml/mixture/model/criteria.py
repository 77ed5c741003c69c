"""The usual information criteria, on the scale that papers print: -2 ln L + penalty."""

import math

from dnml.codes.criteria import classical_scores

LIKELIHOOD_CRITERIA = ("aic", "bic", "icl", "sabic", "caic")


def likelihood_scores(log_likelihood: float, complete: float, parameters: int, n: float) -> dict[str, float]:
    """`complete` is the log-likelihood of the rows together with their most probable labels."""
    deviance = -2 * log_likelihood
    return {
        **classical_scores(log_likelihood, parameters, n),
        "icl": classical_scores(complete, parameters, n)["bic"],
        "sabic": deviance + parameters * math.log((n + 2) / 24),
        "caic": deviance + parameters * (math.log(n) + 1),
    }


def relative_entropy(label_entropy: float, n: float, k: int) -> float:
    """1 when every row's group is certain, 0 when none is; "entropy" as Mplus defines it."""
    return 1.0 if k == 1 else min(1.0, max(0.0, 1 - label_entropy / (n * math.log(k))))
