"""Published constant-time approximations to ln C(n, k). None of them is used to choose a model."""

import math

from dnml.codes.checks import whole_number


def log_multinomial_complexity_rissanen(n: int, k: int) -> float:
    """Rissanen's (1996) approximation to ln C(n, k).

    Too short by about k^1.5 / (3 sqrt(n)), so it does not give a code.

    Parameters
    ----------
    n : int
        The number of observations, at least 1.
    k : int
        The number of categories, at least 2.

    Returns
    -------
    float
        The approximation, in nats.

    Examples
    --------
    >>> from dnml.codes import log_multinomial_complexity_rissanen
    >>> round(log_multinomial_complexity_rissanen(100, 4), 3)
    6.44
    """
    n, k = whole_number("n", n, 1), whole_number("k", k, 2)
    return (k - 1) / 2 * math.log(n / (2 * math.pi)) + k / 2 * math.log(math.pi) - math.lgamma(k / 2)


def log_multinomial_complexity_szpankowski(n: int, k: int) -> float:
    """Szpankowski's (1998) approximation to ln C(n, k).

    It has two more terms than Rissanen's. For k well below n.

    Parameters
    ----------
    n : int
        The number of observations, at least 1.
    k : int
        The number of categories, at least 2.

    Returns
    -------
    float
        The approximation, in nats.

    Examples
    --------
    >>> from dnml.codes import log_multinomial_complexity_szpankowski
    >>> round(log_multinomial_complexity_szpankowski(100, 4), 3)
    6.651
    """
    leading = log_multinomial_complexity_rissanen(n, k)
    n, k = int(n), int(k)
    g = math.exp(math.lgamma(k / 2) - math.lgamma((k - 1) / 2))
    third = (3 + k * (k - 2) * (2 * k + 1)) / 36 - (k * g) ** 2 / 9
    return leading + math.sqrt(2) * k * g / (3 * math.sqrt(n)) + third / n


def log_multinomial_complexity_szpankowski_weinberger(n: int, k: int) -> float:
    """Szpankowski and Weinberger's (2012) approximation to ln C(n, k).

    Off by about 0.17 / k, also when k exceeds n.

    Parameters
    ----------
    n : int
        The number of observations, at least 1.
    k : int
        The number of categories, at least 2.

    Returns
    -------
    float
        The approximation, in nats.

    Examples
    --------
    >>> from dnml.codes import log_multinomial_complexity_szpankowski_weinberger
    >>> round(log_multinomial_complexity_szpankowski_weinberger(100, 1000), 3)
    243.705
    """
    alpha = whole_number("k", k, 2) / whole_number("n", n, 1)
    c = 0.5 + 0.5 * math.sqrt(1 + 4 / alpha)
    return n * (math.log(alpha) + (alpha + 2) * math.log(c) - 1 / c) - 0.5 * math.log(c + 2 / alpha)
