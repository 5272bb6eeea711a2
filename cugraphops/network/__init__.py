"""Measures of networks, as arrays in node order, with NetworkX's definitions."""

from ._betweenness import betweenness_centrality, edge_betweenness_centrality
from ._cohesion import clustering, core_number, triangles
from ._distance import closeness_centrality, eccentricity, harmonic_centrality
from ._leiden import leiden
from ._modularity import modularity
from ._spectral import eigenvector_centrality, pagerank

__all__ = [
    "betweenness_centrality",
    "closeness_centrality",
    "clustering",
    "core_number",
    "eccentricity",
    "edge_betweenness_centrality",
    "eigenvector_centrality",
    "harmonic_centrality",
    "leiden",
    "modularity",
    "pagerank",
    "triangles",
]
