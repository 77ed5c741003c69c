"""How many lags does a time series need?"""

from dnml.analyses.order.driver import analyse

__all__ = ["analyse"]
