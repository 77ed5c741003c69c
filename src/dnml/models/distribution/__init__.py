"""The choice among named distributions for one column."""
