"""The most central nodes of a graph, from `depth_counts` and with no matrix of distances.

FILE is anything that `read_graph` reads. Without it, the graph is a 9 x 9 grid.
"""

import argparse
import sys

import numpy as np

import cugraphops as cgo

SOURCES_AT_A_TIME = 8192  # A deep graph has thousands of counts for each.


def grid(side: int) -> cgo.Graph:
    node = np.arange(side * side).reshape(side, side)
    tails = np.r_[node[:, :-1].ravel(), node[:-1].ravel()]
    heads = np.r_[node[:, 1:].ravel(), node[1:].ravel()]
    names = [f"{row},{column}" for row in range(side) for column in range(side)]
    return cgo.Graph.from_edges(tails, heads, names=names, directed=False)


def centrality(graph: cgo.Graph) -> tuple[np.ndarray, np.ndarray]:
    """Each node's closeness and eccentricity, in hops along the edges that leave it."""
    n = graph.n_nodes
    closeness, eccentricity = np.zeros(n), np.zeros(n, int)
    for first in range(0, n, SOURCES_AT_A_TIME):
        nodes = np.arange(first, min(first + SOURCES_AT_A_TIME, n))
        counts = cgo.depth_counts(graph, nodes, progress=sys.stderr.isatty() and n > 1000)
        reached, hops = counts[:, 1:].sum(axis=1), counts @ np.arange(counts.shape[1])
        # Scaling by the share reached keeps a node with one neighbour and no more from winning.
        closeness[nodes] = reached / np.maximum(hops, 1) * reached / max(n - 1, 1)
        eccentricity[nodes] = np.count_nonzero(counts, axis=1) - 1
    return closeness, eccentricity


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", metavar="FILE")
    parser.add_argument("--undirected", action="store_true", help="edges go both ways")
    options = parser.parse_args(arguments)
    directed = False if options.undirected else None
    try:
        graph = cgo.read_graph(options.file, directed=directed) if options.file else grid(9)
    except (OSError, ValueError, ImportError) as error:
        parser.error(str(error))

    closeness, eccentricity = centrality(graph)
    print(f"{graph.n_nodes:,} nodes and {graph.n_edges:,} edges on the {graph.backend} backend")
    print("closeness  eccentricity  node")
    for node in np.argsort(-closeness, kind="stable")[:10]:
        print(f"{closeness[node]:9.4f}  {eccentricity[node]:12}  {graph.names.item(node)!r}")


if __name__ == "__main__":
    main()
