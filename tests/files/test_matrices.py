"""Matrix Market, `.npz`, DIMACS and PACE files, none of which needs pandas."""

import io

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

from tests.files.answers import pairs, weighted_edges
from tests.oracles import each, refused, run_python

SQUARE = np.array([[1, 2, 0, 0], [0, 0, 3, 0], [4, 0, 0, 0], [0, 0, 0, 0]])
MATRICES = {
    "general": SQUARE,
    "symmetric": 0.5 * (SQUARE + SQUARE.T),
    "skew-symmetric": SQUARE - SQUARE.T,
    "hermitian": (1 + 2j) * SQUARE + (1 - 2j) * SQUARE.T,
}
REAL = "%%MatrixMarket matrix coordinate real general\n"


def saved(save, *arguments, **options):
    save(file := io.BytesIO(), *arguments, **options)
    return file.getvalue()


@pytest.mark.parametrize("layout", [np.array, sp.coo_array])
@pytest.mark.parametrize("symmetry", MATRICES)
def test_matrix_market_gives_the_matrix(read, symmetry, layout, backend):
    matrix = MATRICES[symmetry]
    content = saved(scipy.io.mmwrite, layout(matrix), symmetry=symmetry)
    graph = read(content, "m.mtx")
    assert graph.names.tolist() == [1, 2, 3, 4]
    assert np.array_equal(graph.to_scipy().toarray(), matrix)
    stored = matrix if symmetry == "general" else np.tril(matrix)
    assert np.array_equal(read(content, "m.mtx", directed=True).to_scipy().toarray(), stored)


@pytest.mark.parametrize("kind", ["csr", "csc", "coo", "bsr"])
def test_npz_gives_the_matrix(read, kind, backend):
    content = saved(sp.save_npz, sp.csr_array(SQUARE).asformat(kind))
    assert np.array_equal(read(content, "m.npz").to_scipy().toarray(), SQUARE)


FILES = {
    "Matrix Market": (REAL + "% note\n3 3 2\n1 2 0\n% note\n 2 1 .5\n", [(1, 2, 0), (2, 1, 0.5)]),
    "repeated entry": (REAL + "3 3 2\n1 2 1\n1 2 2\n", [(1, 2, 3)]),
    "pattern": (
        "%MatrixMarket MATRIX Coordinate Pattern Symmetric\n3 3 1\n2 1\n",
        [(1, 2, 1), (2, 1, 1)],
    ),
    "no entries": (REAL + "3 3 0\n", []),
    "DIMACS": ("c note\np sp 3 2\na 1 2 0\nc note\na 2 1 7\n", [(1, 2, 0), (2, 1, 7)]),
    "DIMACS reals": ("p sp 3 1\na 1 2 2.5\n", [(1, 2, 2.5)]),
    "DIMACS edges": ("p edge 3 1\ne 1 2\n", [(1, 2, 1), (2, 1, 1)]),
    "PACE": ("p tw 3 1\n1 2\n", [(1, 2, 1), (2, 1, 1)]),
    "no edges": ("p tw 3 0\n", []),
}
STYLES = {
    "plain": str,
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "loose": lambda text: "\n" + text.replace(" ", "\t ").replace("\n", " \n\n"),
    "no last newline": str.rstrip,
}


@each("style", STYLES)
@each("case", FILES)
def test_the_content_tells_the_format(read, case, style):
    text, expected = case
    graph = read(style(text), "graph.txt")
    assert graph.names.tolist() == [1, 2, 3]
    assert weighted_edges(graph) == expected


def test_directed_overrides_the_file(read):
    assert pairs(read("p tw 2 1\n1 2\n", "g.gr", directed=True)) == [(1, 2)]
    assert pairs(read(REAL + "2 2 1\n1 2 1\n", "m.mtx", directed=False)) == [(1, 2), (2, 1)]
    content = saved(sp.save_npz, sp.eye_array(2, k=1, format="csr"))
    assert pairs(read(content, "m.npz", directed=False)) == [(0, 1), (1, 0)]


def npz_of_shape(*shape):
    return saved(np.savez, format="coo", shape=shape, data=[1], row=[0], col=[0])


REFUSALS = {
    "no banner": ("m.mtx", "2 2 1\n1 2 1\n", "banner"),
    "bad banner": ("m.mtx", "%%MatrixMarket matrix odd real general\n1 1 0\n", "banner"),
    "rectangular": ("m.mtx", REAL + "2 3 1\n1 2 1\n", "(2, 3)", "square"),
    "few entries": ("m.mtx", REAL + "2 2 2\n1 2 1\n", "line 2 declares 2 entries", "cut off"),
    "many entries": ("m.mtx", REAL + "2 2 1\n1 2 1\n2 1 1\n", "line 2 declares 1", "has 2"),
    "cut entry": ("m.mtx", REAL + "2 2 2\n1 2 1\n2 1", "line 4", "cut off"),
    "decimal comma": ("m.mtx", REAL + "% c\n2 2 1\n\n1 2 0,5\n", "line 5", "0,5"),
    "entry outside": ("m.mtx", REAL + "% c\n2 2 1\n% c\n1 3 1\n", "ine 5"),
    "huge side": ("m.mtx", REAL + f"{2**40} {2**40} 0\n", "declared", str(2**40)),
    "no problem line": ("g.gr", "a 1 2 3\n", "p sp"),
    "edge before it": ("g.gr", "1 2\np tw 2 1\n2 1\n", "before the edges"),
    "few edges": ("g.gr", "c\np tw 3 2\n1 2\n", "line 2 declares 2 edges", "cut off"),
    "cut edge": ("g.gr", "p sp 3 2\na 1 2 5\na 2 3", "line 3", "cut off"),
    "node 0": ("g.gr", "p tw 3 2\n1 2\nc\n0 1\n", "line 4", "1 to 3"),
    "node outside": ("g.gr", "p tw 3 1\n1 4\n", "line 2", "1 to 3"),
    "many nodes": ("g.gr", f"p tw {2**31} 0\n", "declared", str(2**31)),
    "dense npz": ("m.npz", saved(np.savez, SQUARE), "save_npz"),
    "cut npz": ("m.npz", npz_of_shape(2, 2)[:-30], "cut off"),
    "rectangular npz": ("m.npz", npz_of_shape(2, 3), "(2, 3)", "square"),
    "huge npz": ("m.npz", npz_of_shape(2**40, 2**40), "declared"),
}


@each("case", REFUSALS)
def test_refusals_name_the_file_and_the_cause(read, case):
    name, content, *mentions = case
    with refused(f"{name}: ", *mentions, error=ValueError):
        read(content, name)


@pytest.mark.parametrize(
    "text",
    [
        REAL + f"9 9 {10**15}\n",
        f"%%MatrixMarket matrix array real general\n{10**8} {10**8}\n",
        f"p sp 9 {10**15}\n",
    ],
)
def test_a_size_beyond_memory_is_refused(read, text):
    with refused("graph.txt: ", "declared", "bytes", error=MemoryError):
        read(text, "graph.txt")


def test_column_options_are_refused(read):
    with refused("no columns", "weight="):
        read("p tw 2 0\n", "g.gr", weight=2)


def test_only_tables_need_the_extra(tmp_path):
    files = {"a.mtx": REAL + "1 1 0\n", "b.gr": "p tw 2 0\n", "c.csv": "1,2\n", "d.parquet": ""}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    sp.save_npz(tmp_path / "e.npz", sp.csr_array(SQUARE))
    code = f"""
        import pathlib, sys
        import cugraphops as cgo
        assert "pandas" not in sys.modules
        sys.modules["pandas"] = sys.modules["pyarrow"] = None
        for path in sorted(pathlib.Path({str(tmp_path)!r}).iterdir()):
            try:
                print(cgo.read_graph(path, backend="numpy").n_nodes)
            except ImportError as error:
                print(str(error).split()[-1])
    """
    assert run_python(code) == ["1", "2", *["pandas"] * 2, "4"]
