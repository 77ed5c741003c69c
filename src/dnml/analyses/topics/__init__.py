"""How many topics are in a corpus?"""

from dnml.analyses.topics.driver import analyse

__all__ = ["analyse"]
