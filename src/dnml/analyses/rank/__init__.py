"""How many factors are in a matrix or tensor?"""

from dnml.analyses.rank.driver import MODELS, Request, analyse

__all__ = ["MODELS", "Request", "analyse"]
