"""The measures that `rank` offers."""

from typing import Literal, NamedTuple


class Measure(NamedTuple):
    function: str  # Of `cugraphops.network`, which loads only when it is needed.
    weights: Literal["strengths", "lengths", "ignored"]


MEASURES = {
    "pagerank": Measure("pagerank", "strengths"),
    "eigenvector": Measure("eigenvector_centrality", "strengths"),
    "betweenness": Measure("betweenness_centrality", "lengths"),
    "closeness": Measure("closeness_centrality", "lengths"),
    "harmonic": Measure("harmonic_centrality", "lengths"),
    "eccentricity": Measure("eccentricity", "lengths"),
    "core": Measure("core_number", "ignored"),
    "triangles": Measure("triangles", "ignored"),
    "clustering": Measure("clustering", "ignored"),
}
