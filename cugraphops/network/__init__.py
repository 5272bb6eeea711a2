"""Measures of networks, as arrays in node order, with NetworkX's definitions."""

from ._distance import closeness_centrality, eccentricity, harmonic_centrality
from ._modularity import modularity
from ._spectral import eigenvector_centrality, pagerank

__all__ = [
    "closeness_centrality",
    "eccentricity",
    "eigenvector_centrality",
    "harmonic_centrality",
    "modularity",
    "pagerank",
]
