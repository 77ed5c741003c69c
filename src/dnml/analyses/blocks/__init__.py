"""How many blocks or communities are in a network?"""

from dnml.analyses.blocks.driver import analyse

__all__ = ["analyse"]
