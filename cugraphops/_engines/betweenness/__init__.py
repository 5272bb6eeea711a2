"""Brandes' dependencies: the shares of shortest paths that pass each node or edge."""
