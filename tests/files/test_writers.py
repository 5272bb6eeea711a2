"""Graphs as NetworkX, igraph, pandas, NumPy and SciPy save them, in each way that those offer."""

import json

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

import cugraphops as cgo
from tests.oracles import each

pd, nx = map(pytest.importorskip, ("pandas", "networkx"))

LINKS = [(0, 1, 2.5), (1, 2, 0.125), (2, 3, 7.0), (3, 0, 1e-05), (1, 4, 3.0), (4, 5, 1.5)]
NAMES = {"numbers": list(range(6)), "words": ["ann", "bob", "cy", "dee", "eve", "flo"]}


def found(path, **options):
    graph = cgo.read_graph(path, **options)
    edges, names = graph.edges(), list(map(str, graph.names.tolist()))
    weights = edges.get("weight", np.ones(graph.n_edges)).tolist()
    rows = zip(edges["source"], edges["target"], weights, strict=True)
    return sorted((names[tail], names[head], weight) for tail, head, weight in rows)


def expected(names, directed=True, weighted=True):
    links = LINKS + [(v, u, w) for u, v, w in LINKS if not directed]
    return sorted((str(names[u]), str(names[v]), w if weighted else 1) for u, v, w in links)


def found_with_remedy(path, remedy):
    """Pass the options of the remedy, if a refusal names them."""
    try:
        return found(path)
    except ValueError as error:
        if not all(f"{option}=" in str(error) for option in remedy):
            raise
        return found(path, **remedy)


def as_json(data):
    return lambda graph, path: path.write_text(json.dumps(data(graph)))


def write_dot(graph, path):
    pytest.importorskip("pydot")
    nx.nx_pydot.write_dot(graph, path)


#: The ending, the writer, and whether the file keeps the direction and the weights.
NETWORKX = {
    "edgelist": (".edgelist", nx.write_edgelist, False, True),
    "with commas": (".csv", lambda g, p: nx.write_edgelist(g, p, delimiter=","), False, True),
    "bare edgelist": (".txt", lambda g, p: nx.write_edgelist(g, p, data=False), False, False),
    "weighted edgelist": (".txt.gz", nx.write_weighted_edgelist, False, True),
    "adjlist": (".adjlist", nx.write_adjlist, False, False),
    "adjlist by its banner": (".txt", nx.write_adjlist, False, False),
    "multiline adjlist": (".txt", nx.write_multiline_adjlist, False, True),
    "GML": (".gml", nx.write_gml, True, True),
    "GraphML": (".graphml", nx.write_graphml, True, True),
    "GraphML by its root": (".xml.bz2", nx.write_graphml, True, True),
    "GEXF": (".gexf", nx.write_gexf, True, True),
    "Pajek": (".net", nx.write_pajek, True, True),
    "DOT": (".dot", write_dot, True, True),
    "node-link": (".json", as_json(lambda g: nx.node_link_data(g, edges="edges")), True, True),
    "with links": (".json", as_json(lambda g: nx.node_link_data(g, edges="links")), True, True),
    "adjacency data": (".json", as_json(nx.adjacency_data), True, True),
    "Cytoscape": (".cyjs", as_json(nx.cytoscape_data), True, True),
    "pandas": (".csv", lambda g, p: nx.to_pandas_edgelist(g).to_csv(p), False, True),
}


@each("names", NAMES)
@each("writer", NETWORKX)
@pytest.mark.parametrize("kind", [nx.DiGraph, nx.Graph, nx.MultiDiGraph])
def test_networkx(tmp_path, writer, names, kind):
    ending, write, keeps_direction, keeps_weights = writer
    graph = kind()
    graph.add_weighted_edges_from((names[u], names[v], w) for u, v, w in LINKS)
    write(graph, path := tmp_path / f"graph{ending}")
    options = {} if keeps_direction or graph.is_directed() else {"directed": False}
    assert found(path, **options) == expected(names, graph.is_directed(), keeps_weights)


#: The ending, the method, whether the file keeps the direction, the weights and the names.
IGRAPH = {
    "edgelist": (".txt", "write_edgelist", False, False, range(6)),
    "NCOL": (".ncol", "write_ncol", False, True, None),
    "LGL": (".lgl", "write_lgl", False, True, None),
    "GML": (".gml", "write_gml", True, True, None),
    "GraphML": (".graphml", "write_graphml", True, True, [f"n{i}" for i in range(6)]),
    "GraphMLz": (".graphmlz", "write_graphmlz", True, True, [f"n{i}" for i in range(6)]),
    "Pajek": (".net", "write_pajek", True, True, None),
    "DOT": (".dot", "write_dot", True, True, None),
}


@each("writer", IGRAPH)
@pytest.mark.parametrize("directed", [True, False])
def test_igraph(tmp_path, writer, directed):
    igraph, _ = map(pytest.importorskip, ("igraph", "pydot"))
    ending, method, keeps_direction, keeps_weights, ids = writer
    graph = igraph.Graph([link[:2] for link in LINKS], directed)
    graph.vs["name"], graph.es["weight"] = NAMES["words"], [link[2] for link in LINKS]
    if ending == ".net":
        graph.vs["id"] = graph.vs["name"]  # Before 1.0, igraph takes Pajek's labels from here.
    getattr(graph, method)(str(path := tmp_path / f"graph{ending}"))
    options = {} if keeps_direction or directed else {"directed": False}
    assert found(path, **options) == expected(ids or NAMES["words"], directed, keeps_weights)


def needs(package, write):
    return lambda frame, path: pytest.importorskip(package) and write(frame, path)


def to_json(orient, **options):
    return lambda f, p: f.to_json(p, orient=orient, **options)


PANDAS = {
    "CSV": (".csv", lambda f, p: f.to_csv(p)),
    "no index": (".csv.zip", lambda f, p: f.to_csv(p, index=False)),
    "no header": (".csv", lambda f, p: f.to_csv(p, index=False, header=False)),
    "a named index": (".csv", lambda f, p: f.to_csv(p, index_label="edge")),
    "no label for the index": (".csv", lambda f, p: f.to_csv(p, index_label=False)),
    "an index alone": (".tsv", lambda f, p: f.to_csv(p, sep="\t", header=False)),
    "the ends as index": (".csv", lambda f, p: f.set_index(list(f)[:2]).to_csv(p)),
    "saved twice": (".csv", lambda f, p: f.reset_index(names="Unnamed: 0").to_csv(p)),
    "decimal commas": (".csv", lambda f, p: f.to_csv(p, sep=";", decimal=",")),
    "all quoted": (".csv", lambda f, p: f.to_csv(p, quoting=1, encoding="utf-8-sig")),
    "printed": (".txt", lambda f, p: f.to_string(p, index=False)),
    "printed with its index": (".txt", lambda f, p: f.to_string(p)),
    "Parquet": (".parquet", needs("pyarrow", lambda f, p: f.to_parquet(p))),
    "Parquet with an index": (
        ".parquet",
        needs(
            "pyarrow",
            lambda f, p: f.rename_axis("edge")[::-1].sort_values(list(f)[2]).to_parquet(p),
        ),
    ),
    "Excel": (".xlsx", needs("openpyxl", lambda f, p: f.to_excel(p))),
    "Excel, moved": (
        ".xlsx",
        needs("openpyxl", lambda f, p: f.to_excel(p, index=False, startrow=2, startcol=1)),
    ),
    **{
        f"JSON {o}": (".json", to_json(o))
        for o in ("records", "split", "table", "columns", "index", "values")
    },
    "JSON lines": (".jsonl", to_json("records", lines=True)),
}


@each("names", NAMES)
@each("writer", PANDAS)
@pytest.mark.parametrize("header", ["source target weight", "u v w", "who whom km"])
def test_pandas(tmp_path, writer, names, header):
    ending, write = writer
    frame = pd.DataFrame([(names[u], names[v], w) for u, v, w in LINKS], columns=header.split())
    write(frame, path := tmp_path / f"edges{ending}")
    try:
        assert found_with_remedy(path, {"source": 1, "target": 2}) == expected(names)
    except ValueError as error:
        if "orient='records'" in str(error):
            frame.to_json(path, orient="records")
        else:
            assert "name each column in the header" in str(error)
            text = path.read_text()
            path.write_text(("id," if "," in text else "id ") + text)
        assert found(path) == expected(names)


def matrix():
    tails, heads, weights = zip(*LINKS, strict=True)
    return sp.csr_array((weights, (tails, heads)), (6, 6))


@each("names", NAMES)
@pytest.mark.parametrize("options", [{}, {"index_label": "node"}, {"index": False}], ids=str)
@pytest.mark.parametrize("no_edge", [0, np.nan])
def test_pandas_adjacency(tmp_path, names, options, no_edge):
    frame = pd.DataFrame(matrix().toarray(), names, names).replace(0, no_edge)
    frame.to_csv(path := tmp_path / "matrix.csv", na_rep="nan", **options)
    assert found_with_remedy(path, {"format": "matrix"}) == expected(names)


FROM_ONE = range(1, 7)
ARRAYS = {
    **{
        f"npz of {form}": (
            ".npz",
            lambda m, p, form=form: sp.save_npz(p, m.asformat(form)),
            range(6),
        )
        for form in ("csr", "csc", "coo", "dia", "bsr")
    },
    "Matrix Market": (".mtx", lambda m, p: scipy.io.mmwrite(p, m), FROM_ONE),
    "dense Matrix Market": (".mtx", lambda m, p: scipy.io.mmwrite(p, m.toarray()), FROM_ONE),
    "Harwell-Boeing": (".hb", lambda m, p: scipy.io.hb_write(p, m), FROM_ONE),
    "MATLAB": (".mat", lambda m, p: scipy.io.savemat(p, {"A": m, "n": 6}), FROM_ONE),
    "MATLAB 4": (".mat", lambda m, p: scipy.io.savemat(p, {"A": m}, format="4"), FROM_ONE),
    "packed MATLAB": (
        ".mat",
        lambda m, p: scipy.io.savemat(p, {"A": m.toarray()}, do_compression=True),
        FROM_ONE,
    ),
    "savetxt of edges": (".txt", lambda m, p: np.savetxt(p, LINKS), range(6)),
    "savetxt of a matrix": (".txt", lambda m, p: np.savetxt(p, m.toarray()), range(6)),
}


@each("writer", ARRAYS)
def test_scipy_and_numpy(tmp_path, writer):
    ending, write, ids = writer
    write(matrix(), path := tmp_path / f"matrix{ending}")
    assert found_with_remedy(path, {"format": "matrix"}) == expected(ids)
