"""Which variables depend on each other directly?"""

from dnml.analyses.dependencies.driver import analyse

__all__ = ["analyse"]
