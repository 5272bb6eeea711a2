"""Data that is already on the GPU: where results live, streams, threads and CUDA graphs."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp

import cugraphops as cgo
from tests import oracles
from tests.oracles import FAMILIES, assert_same, each, path, random_matrix, random_values, refused

pytestmark = pytest.mark.gpu

CASE = FAMILIES["skewed"]


@pytest.fixture
def cp():
    import cupy

    return cupy


@pytest.fixture
def cusp():
    import cupyx.scipy.sparse

    return cupyx.scipy.sparse


def assert_on_gpu(actual, expected, dtype=None):
    import cupy

    assert isinstance(actual, cupy.ndarray)
    assert_same(actual.get(order="C"), expected, dtype)


def results(g, nodes, **options):
    found = cgo.reachability(g, nodes, [2], **options)
    assert list(found) == [(0, 2, 2)]
    return [
        *cgo.bfs(g, nodes, return_predecessors=True, **options),
        cgo.closure(g, nodes, **options),
        cgo.bfs_batch(g, nodes, **options),
        cgo.depth_counts(g, nodes, **options),
        *(found.source, found.sink, found.depth, found.source_index),
    ]


@pytest.mark.parametrize("on_gpu", ["graph", "transpose", "nodes", "mask", "barriers"])
def test_results_live_on_the_gpu_if_any_input_does(on_gpu, backend, cp):
    src, dst = cp.asarray([0, 1]), cp.asarray([1, 2])
    g, nodes, barriers = path(3).graph(), [0], [2]
    expected = results(g, nodes, barriers=barriers)
    assert {type(array) for array in expected} == {np.ndarray}
    if on_gpu == "graph":
        g = cgo.Graph.from_edges(src, dst)
    elif on_gpu == "transpose":
        g = cgo.Graph.from_edges(dst, src).T
    elif on_gpu == "barriers":
        barriers = cp.asarray(barriers)
    else:
        nodes = cp.asarray(nodes if on_gpu == "nodes" else [True, False, False])
    assert g.backend == backend
    for actual, wanted in zip(results(g, nodes, barriers=barriers), expected, strict=True):
        assert_on_gpu(actual, wanted)


@pytest.mark.parametrize("search", [cgo.bfs, cgo.closure, cgo.bfs_batch])
def test_device_overrides_where_results_live(search, backend, cp):
    g = path(3).graph()
    first = search(g, [1], device=True)
    search(g, [2], device=True)
    assert_on_gpu(first, search(g, [1]))
    assert_same(search(g, cp.asarray([1]), device=False), search(g, [1]))


def test_targets_and_sinks_on_the_gpu(backend, cp):
    g, nodes = path(4).graph(), cp.asarray([3, 9, 1, 9, 3], dtype=np.uint8)[::2]
    assert_on_gpu(cgo.bfs_batch(g, [0], targets=nodes), [[3, 1, 3]], np.int32)
    assert cgo.reachability(g, [0], nodes).sink.get().tolist() == [1, 3]


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "dense", "fortran"])
def test_cupy_matrices(form, backend, cp, cusp):
    matrix = random_matrix(50, 50, density=0.04)
    if form in ("dense", "fortran"):
        given = cp.asarray(matrix.toarray(), order="C" if form == "dense" else "F")
    else:
        given = getattr(cusp, f"{form}_matrix")(sp.csr_matrix(matrix).asformat(form))
    g, op, x = cgo.Graph(given), cgo.CsrOperator(given), random_values(50)
    assert_on_gpu(cgo.bfs(g, 1), cgo.bfs(matrix, 1))
    assert_on_gpu(cgo.bfs(given, 0), cgo.bfs(matrix, 0))
    assert_same(g.to_scipy().toarray(), matrix.toarray())
    assert_same(op @ x, matrix @ x)
    assert_on_gpu(op.T @ cp.asarray(x), matrix.T @ x)


@pytest.mark.parametrize(("form", "n_edges"), [("csr", 3), ("coo", 2)])
def test_cupy_matrices_are_snapshot_and_left_unmodified(form, n_edges, backend, cp, cusp):
    """CuPy's own methods would sort these entries and merge the repeated ones in place."""
    data, columns = cp.asarray([1.0, 2.0, 4.0]), cp.asarray([2, 1, 2], dtype=np.int32)
    if form == "csr":
        indptr = cp.asarray([0, 3, 3, 3], dtype=np.int32)
        matrix = cusp.csr_matrix((data, columns, indptr), shape=(3, 3))
    else:
        matrix = cusp.coo_matrix((data, (cp.zeros(3, np.int32), columns)), shape=(3, 3))
    g, op = cgo.Graph(matrix), cgo.CsrOperator(matrix)
    assert (g.n_edges, (op @ np.ones(3)).tolist()) == (n_edges, [7, 0, 0])
    columns = matrix.indices if form == "csr" else matrix.col
    assert (matrix.data.tolist(), columns.tolist()) == ([1, 2, 4], [2, 1, 2])
    matrix.data.fill(0)
    columns.fill(0)
    assert cgo.bfs(g, 0).tolist() == [0, 1, 1]
    assert op.apply_t(np.ones(3)).tolist() == [0, 2, 5]


@pytest.mark.parametrize("directed", [True, False])
def test_edge_lists_on_the_gpu(directed, backend, cp):
    host = {"src": CASE.src, "dst": CASE.dst, "kinds": CASE.kinds, "weights": CASE.src + 0.5}
    given = {name: cp.asarray(array) for name, array in host.items()}
    g = cgo.Graph.from_edges(**given, directed=directed)
    expected = cgo.Graph.from_edges(**host, directed=directed, backend="numpy")
    assert_on_gpu(cgo.bfs(g.T, 5, allow=2), cgo.bfs(expected.T, 5, allow=2))
    assert (g.to_scipy() != expected.to_scipy()).nnz == 0
    assert type(g.names) is np.ndarray
    for name, array in host.items():
        assert_on_gpu(given[name], array)


@pytest.mark.parametrize("bad", [3, -1, 2**32 + 1, 0.5])
def test_bad_values_on_the_gpu_are_refused(bad, backend, cp):
    values = cp.asarray([0, bad])
    with refused("sources", str(bad)):
        cgo.bfs(path(3).graph(), values)
    with refused("indices", str(bad)):
        cgo.Graph.from_csr(cp.asarray([0, 1, 2, 2]), values)
    with refused("indptr", str(bad)):
        cgo.Graph.from_csr(cp.asarray([0, bad, 2]), cp.asarray([0, 1]))
    with refused("indices", str(bad)):
        cgo.BitTensor.from_indices((3,), (values,))


@pytest.mark.parametrize("shape", [(70,), (9, 33), (5, 3, 7)], ids=str)
def test_bit_tensors_from_and_to_the_gpu(shape, backend, cp):
    dense = oracles.random_bits(shape)
    for t in (
        cgo.BitTensor.from_dense(cp.asarray(dense, order="F")),
        cgo.BitTensor.from_words(cp.asarray(oracles.words(dense)), shape),
        cgo.BitTensor.from_indices(shape, tuple(cp.asarray(a) for a in dense.nonzero())),
    ):
        t.to_words(device=True).fill(0)
        assert_same(t.to_dense(), dense)
        assert_on_gpu(t.to_dense(device=True), dense)
        assert_on_gpu(t.to_words(device=True), oracles.words(dense))


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_pytorch_tensors(device, backend):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA support")
    check = assert_on_gpu if device == "cuda" else assert_same
    ends = torch.tensor([[0, 1], [1, 2]], device=device)
    g = cgo.Graph.from_edges(ends[:, 0], ends[:, 1])
    check(cgo.bfs(g, ends[0, :1]), [0, 1, 2], np.int32)
    x = torch.arange(4, dtype=torch.float64, device=device)
    check(cgo.TransportOperator(2, 2) @ x, [1, 5, 2, 4], np.float64)
    assert cgo.BitTensor.from_dense(ends > 0).count() == 3


def csr(dtype, precision="native"):
    matrix = random_matrix(60, 9000, dtype, 0.01)
    return cgo.CsrOperator(matrix, precision=precision), matrix


def transport(dtype, precision="native"):
    op = cgo.TransportOperator(70, 300, dtype=dtype, precision=precision)
    return op, oracles.transport_matrix(70, 300).astype(dtype)


OPERATORS = {
    "csr": lambda: csr(np.float64),
    "csr-complex": lambda: csr(np.complex64),
    "csr-df64": lambda: csr(np.float32, "df64"),
    "transport": lambda: transport(np.float64),
    "transport-df64": lambda: transport(np.float32, "df64"),
}


@each("make", OPERATORS)
def test_operands_on_the_gpu(make, backend, cp):
    op, matrix = make()
    for a, reference in [(op, matrix), (op.H, matrix.conj().T)]:
        host = random_values((a.shape[1], 4), a.dtype)
        block = cp.asarray(host)
        vectors = [block[:, 1], block[::-1, 2], block[:, 0].astype(np.complex128)]
        for x in (*vectors, block, block[:, ::2], cp.asfortranarray(block)):
            assert_on_gpu(a @ x, reference @ x.get())
        assert_on_gpu(a.H.rmatvec(block[:, 3]), reference @ host[:, 3])
        assert_on_gpu(a.H.rmatmat(block), reference @ host)
        assert_on_gpu(block.T @ a.T, host.T @ reference.T)
        assert_on_gpu(a.matvec(block.T[None]), (reference @ host).T[None])
        assert_on_gpu(a @ cp.stack([block, block]), np.stack([reference @ host] * 2))
        assert_on_gpu(block, host)


def test_out_on_the_gpu(backend, cp):
    op, buffer = cgo.CsrOperator([[2.0, 0, 1], [0, 0, 0]]), cp.ones(6)
    for bad in (buffer[2:4], buffer[3:], cp.ones(2, np.float32)):
        with refused("out"):
            op.apply(buffer[:3], out=bad)
    assert buffer.tolist() == [1] * 6
    # This out starts where the input ends, and is aligned to no more than one element.
    op.apply(buffer[:3], out=buffer[3:5])
    assert buffer.tolist() == [1, 1, 1, 3, 0, 1]


@each("make", OPERATORS)
@pytest.mark.parametrize("method", ["apply", "apply_t", "H.apply"])
@pytest.mark.parametrize("stride", [1, 3])
def test_a_cuda_graph_records_apply(make, method, stride, cp):
    with cgo.use_backend("cuda"):
        op, matrix = make()
    apply, matrix = {
        "apply": (op.apply, matrix),
        "apply_t": (op.apply_t, matrix.T),
        "H.apply": (op.H.apply, matrix.conj().T),
    }[method]
    m, n = matrix.shape
    cp.cuda.Device().synchronize()

    def no_allocation(size):
        raise AssertionError(f"{method} allocated {size} bytes after its warm-up call")

    with cp.cuda.Stream(non_blocking=True) as stream:
        x, buffer = cp.zeros(n * stride, op.dtype)[::stride], cp.zeros(m * stride, op.dtype)
        out = buffer[::stride]
        apply(x, out=out)
        stream.synchronize()
        stream.begin_capture()
        try:
            with cp.cuda.using_allocator(no_allocation):
                returned = apply(x, out=out)
        finally:
            recording = stream.end_capture()
        assert returned is out
        for seed in (1, 2):
            host, expected = random_values(n, op.dtype, seed), np.full(m * stride, 7, op.dtype)
            expected[::stride] = matrix @ host
            x[...] = cp.asarray(host)
            buffer.fill(7)
            recording.launch(stream)
            stream.synchronize()
            assert_on_gpu(buffer, expected)


def exercise(g, source, cp):
    """Run each family of graph kernels on the current stream, with inputs made on it."""
    rows = oracles.depth_rows(CASE, [source, 0])
    sources = cp.asarray([source + 1, 1]) - 1
    assert_on_gpu(cgo.bfs(g, sources[:1]), rows[0])
    assert_on_gpu(cgo.bfs_batch(g, sources), rows)
    seeds = cgo.BitTensor.from_dense(cp.asarray(rows.T) == 0, backend="cuda")
    assert_same(cgo.flow_closure(g, seeds).to_dense(), rows.T >= 0)
    assert cgo.bfs(g.T, 0)[source] == rows[0, 0]


def test_objects_made_on_one_stream_work_on_another(cp):
    matrix, x = CASE.matrix(), random_values(CASE.n)
    with cp.cuda.Stream(non_blocking=True):
        g, op = CASE.graph(backend="cuda"), cgo.CsrOperator(matrix, backend="cuda")
    for source in (1, 2):
        with cp.cuda.Stream(non_blocking=True):
            exercise(g, source, cp)
            assert_on_gpu(op.T @ (cp.asarray(x) * 2), matrix.T @ x * 2)


@pytest.mark.parametrize("own_streams", [False, True])
def test_threads_share_a_graph(own_streams, cp):
    g = CASE.graph(backend="cuda")

    def work(source):
        with cp.cuda.Stream(non_blocking=True) if own_streams else cp.cuda.Stream.null:
            exercise(g, source, cp)
        return source

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(12))) == list(range(12))
