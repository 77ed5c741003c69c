"""Latent classes: a mixture in which the items are independent within each class."""
