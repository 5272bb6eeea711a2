"""Searches from many sources, spread over a Dask cluster. It needs the extra `dask`."""

from ._centrality import betweenness_centrality, closeness_centrality, edge_betweenness_centrality
from ._gathered import depth_counts, reachability
from ._lazy import bfs_batch, dijkstra, distances

__all__ = [
    "betweenness_centrality",
    "bfs_batch",
    "closeness_centrality",
    "depth_counts",
    "dijkstra",
    "distances",
    "edge_betweenness_centrality",
    "reachability",
]
