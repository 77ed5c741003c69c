"""How many clusters are in a table of measurements?"""

from dnml.analyses.clusters.approach import Clusters

__all__ = ["Clusters"]
