"""BIC and AIC, on the scale that papers print."""

import math


def classical_scores(log_likelihood: float, parameters: int, n: float) -> dict[str, float]:
    return {"bic": parameters * math.log(n) - 2 * log_likelihood, "aic": 2 * parameters - 2 * log_likelihood}
