"""Searches from many sources, spread over a Dask cluster. It needs the extra `dask`."""

from ._gathered import depth_counts, reachability
from ._lazy import bfs_batch, dijkstra

__all__ = ["bfs_batch", "depth_counts", "dijkstra", "reachability"]
