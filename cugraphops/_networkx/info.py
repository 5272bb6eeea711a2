"""What the backend implements, for NetworkX's help texts and for finding each function."""

NAME = "cugraphops"

_BY_MODULE = {
    "betweenness": "betweenness_centrality edge_betweenness_centrality",
    "cohesion": """average_clustering clustering core_number k_core k_corona k_crust k_shell
        local_efficiency transitivity triangles""",
    "communities": "leiden_communities louvain_communities modularity",
    "components": """condensation connected_components has_cycle is_connected
        is_directed_acyclic_graph is_strongly_connected is_weakly_connected
        number_connected_components number_strongly_connected_components
        number_weakly_connected_components strongly_connected_components
        weakly_connected_components""",
    "distance": """average_shortest_path_length center closeness_centrality diameter eccentricity
        global_efficiency harmonic_centrality harmonic_diameter periphery radius wiener_index""",
    "pairs": "dijkstra_path dijkstra_path_length has_path shortest_path shortest_path_length",
    "paths": """all_pairs_dijkstra all_pairs_dijkstra_path all_pairs_dijkstra_path_length
        all_pairs_shortest_path all_pairs_shortest_path_length floyd_warshall_numpy
        single_source_dijkstra single_source_dijkstra_path single_source_dijkstra_path_length
        single_source_shortest_path single_source_shortest_path_length
        single_target_shortest_path single_target_shortest_path_length""",
    "spanning": """maximum_spanning_edges maximum_spanning_tree minimum_spanning_edges
        minimum_spanning_tree""",
    "spectral": "eigenvector_centrality pagerank",
    "traversal": """ancestors bfs_edges bfs_layers bfs_successors bfs_tree descendants
        descendants_at_distance node_connected_component transitive_closure""",
}
#: The module of `algorithms` that has each function.
HOMES = {name: module for module, names in _BY_MODULE.items() for name in names.split()}


def describe() -> dict[str, object]:
    return {
        "backend_name": NAME,
        "project": NAME,
        "package": NAME,
        "short_summary": "Runs on a GPU through CuPy, or else in NumPy.",
        "functions": {name: {} for name in HOMES},
    }
