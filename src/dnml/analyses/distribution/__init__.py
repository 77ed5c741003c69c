"""Which distribution describes a column?"""

from dnml.analyses.distribution.driver import analyse

__all__ = ["analyse"]
