"""Gaussian clusters, with the form of the covariances chosen along with their number."""
