"""Our communities are not NetworkX's, but they are as good."""

import networkx as nx
import pytest

from tests.networkx_backend.answers import VERSION, sample
from tests.oracles import each

pytestmark = pytest.mark.usefixtures("backend")

GRAPHS = {
    "karate": nx.karate_club_graph(),
    "directed": nx.planted_partition_graph(4, 10, 0.5, 0.05, seed=0, directed=True),
    "parallel": sample(nx.MultiGraph, "tied", connected=False, loops=True),
}


@each("G", GRAPHS)
def test_the_modularity_is_as_high_as_networkxs(G):
    ours = nx.community.louvain_communities(G, seed=1, backend="cugraphops")
    theirs = nx.community.louvain_communities(G, seed=1)
    assert nx.community.modularity(G, ours) >= 0.99 * nx.community.modularity(G, theirs)
    assert ours == nx.community.louvain_communities(G, seed=1, backend="cugraphops")


@pytest.mark.skipif(VERSION < (3, 5), reason="NetworkX lacks leiden_communities")
def test_leiden_finds_the_cliques_of_a_ring():
    G = nx.ring_of_cliques(6, 5)
    G.add_node("lone")
    options = {"metric": "modularity"} if VERSION >= (3, 7) else {}
    found = nx.community.leiden_communities(G, seed=0, backend="cugraphops", **options)
    assert sorted(map(len, found)) == [1, 5, 5, 5, 5, 5, 5]
    assert nx.community.modularity(G, found) == pytest.approx(0.7424242)
