"""Gaussian graphical models, and the codes that choose their edges."""
