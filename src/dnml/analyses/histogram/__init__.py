"""How many bins does a column deserve?"""

from dnml.analyses.histogram.driver import analyse

__all__ = ["analyse"]
