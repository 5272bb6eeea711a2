"""Relations between all pairs of nodes, and the orders that they are computed in."""
