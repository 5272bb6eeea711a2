"""A plain NetworkX script that ranks a network's nodes by three exact measures, and plots them.

    cugraphops run --report examples/centrality.py musae-github.csv.gz

FILE is a CSV table, perhaps gzipped, with a header and then the two ends of a link on each line.
Without it, the network is a small random one. The plot needs Matplotlib.
"""

import argparse
import csv
import gzip
from heapq import nlargest

import networkx as nx
from matplotlib.figure import Figure

TOP = 10


def read(path: str) -> nx.Graph:
    with (gzip.open if path.endswith(".gz") else open)(path, "rt", newline="") as file:
        rows = csv.reader(file)
        next(rows, None)
        G = nx.Graph()
        G.add_edges_from((u, v) for u, v, *_ in filter(None, rows))
    return G


def plot(scores: dict[str, dict], path: str) -> None:
    figure = Figure(figsize=(10, 4.5))
    betweenness = list(scores["betweenness"].values())
    for axes, name in zip(figure.subplots(1, 2), ["closeness", "PageRank"], strict=True):
        axes.plot(betweenness, list(scores[name].values()), ".", markersize=3, alpha=0.5)
        axes.set_xscale("symlog", linthresh=1e-6)  # A leaf's betweenness is 0.
        axes.set(xlabel="betweenness", ylabel=name, xlim=(0, 1))
    axes.set_yscale("log")
    figure.savefig(path)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?", metavar="FILE", help="a CSV table of links")
    parser.add_argument("-o", "--output", default="centrality.png", help="where to save the plot")
    options = parser.parse_args(arguments)
    try:
        G = read(options.file) if options.file else nx.barabasi_albert_graph(200, 2, seed=0)
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {options.file}: {error}")
    print(f"{len(G):,} nodes and {G.number_of_edges():,} links")

    scores = {
        "betweenness": nx.betweenness_centrality(G),
        "closeness": nx.closeness_centrality(G),
        "PageRank": nx.pagerank(G),
    }
    for name, score in scores.items():
        print(f"\nThe highest by {name}:")
        for node in nlargest(TOP, score, key=score.get):
            print(f"{score[node]:10.6f}  {node}")
    plot(scores, options.output)
    print(f"\nThe plot is in {options.output}.")


if __name__ == "__main__":
    main()
