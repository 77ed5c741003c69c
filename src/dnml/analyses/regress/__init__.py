"""Which variables predict a target?"""

from dnml.analyses.regress.driver import analyse, analyse_table

__all__ = ["analyse", "analyse_table"]
