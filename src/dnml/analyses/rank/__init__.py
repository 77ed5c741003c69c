"""How many factors are in a matrix or tensor?"""

from dnml.analyses.rank.driver import Request, analyse

__all__ = ["Request", "analyse"]
