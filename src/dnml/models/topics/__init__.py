"""Latent Dirichlet allocation on sparse counts."""
