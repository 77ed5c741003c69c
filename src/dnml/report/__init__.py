"""A Selection, and how it looks in a terminal, a plot, a notebook or a page."""
