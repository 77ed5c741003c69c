"""How many latent classes are in a table of categories?"""

from dnml.analyses.classes.approach import Classes

__all__ = ["Classes"]
