"""Histograms of equal or variable width."""
