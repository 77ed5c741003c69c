"""Block models of networks and of relations between kinds of node."""
