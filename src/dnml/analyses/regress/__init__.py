"""Which variables predict a target?"""

from dnml.analyses.regress.driver import METHODS, analyse, analyse_table

__all__ = ["METHODS", "analyse", "analyse_table"]
