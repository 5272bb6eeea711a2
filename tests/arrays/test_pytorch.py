"""PyTorch tensors whose memory is not the whole truth: lazy views, and work still on a stream."""

from contextlib import nullcontext

import numpy as np
import pytest

import cugraphops as cgo
from tests.oracles import each, path, refused

pytestmark = pytest.mark.usefixtures("backend")

MATRIX = np.array([[2.0, 0, 1], [0, 3, 0]])


@pytest.fixture
def torch(request):
    torch = pytest.importorskip("torch")
    if request.node.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA support")
    return torch


class Negated:
    """A stand-in that, like PyTorch's view, exports its memory without the sign."""

    def __init__(self, memory):
        self.__dlpack__, self.__dlpack_device__ = memory.__dlpack__, memory.__dlpack_device__
        self.memory = memory

    def is_neg(self):
        return True

    def resolve_conj(self):
        return self

    def resolve_neg(self):
        return -self.memory


def test_a_negated_view_without_pytorch():
    op = cgo.CsrOperator(MATRIX)
    assert (op @ Negated(np.ones(3))).tolist() == [-3, -3]
    with refused("out", "negated"):
        op.apply(np.ones(3), out=Negated(np.ones(2)))


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_lazy_views(device, torch):
    z = torch.tensor([1 - 1j, 2 - 2j, 3 + 0j], dtype=torch.complex128, device=device)
    op, negated, square = cgo.CsrOperator(MATRIX), z.conj().imag, z.repeat(3, 1).conj().imag
    assert negated.is_neg()
    assert (op @ negated).tolist() == [2, 6]
    assert (op @ z.conj()).tolist() == [5 + 2j, 6 + 6j]
    assert op.rdot(z.conj()[:2]).tolist() == [2 + 2j, 6 + 6j, 1 + 1j]
    assert cgo.CsrOperator(square).to_scipy().toarray().tolist() == [[1, 2, 0]] * 3
    g = cgo.Graph.from_edges([0, 1, 2], negated, weights=negated)
    assert g.to_scipy().toarray().tolist() == [[0, 1, 0], [0, 0, 2], [0, 0, 0]]
    assert cgo.bfs(g, negated[:1]).tolist() == [2, 0, 1]
    for x, out in [(np.ones(3), negated[:2]), (np.ones(3, complex), z.conj()[:2])]:
        with refused("out", "negated or conjugated"):
            op.apply(x, out=out)
    assert z.tolist() == [1 - 1j, 2 - 2j, 3]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_lazy_views_in_csgraph(device, torch):
    matrix = torch.tensor([[0, -2j], [0, 0]], device=device).conj().imag
    start = torch.tensor([-0j, -1j], device=device).conj().imag
    assert cgo.csgraph.dijkstra(matrix, indices=start).tolist() == [[0, 2], [np.inf, 0]]


def stall(torch, stream_pointer):
    """Keep a stream busy for about ten milliseconds."""
    default = torch.cuda.default_stream()
    with torch.cuda.stream(
        torch.cuda.ExternalStream(stream_pointer) if stream_pointer else default
    ):
        torch.cuda._sleep(20_000_000)


@pytest.fixture(params=["torch", "cupy", "both"])
def apart(request, torch, monkeypatch):
    """Puts the libraries on different streams, and makes CuPy's lag after each hand-over."""
    import cupy

    def lagging(tensor, take=cupy.from_dlpack):
        array = take(tensor)
        stall(torch, cupy.cuda.get_current_stream().ptr)
        return array

    monkeypatch.setattr(cupy, "from_dlpack", lagging)
    torch.cuda.synchronize()
    with (
        nullcontext() if request.param == "cupy" else torch.cuda.stream(torch.cuda.Stream()),
        nullcontext() if request.param == "torch" else cupy.cuda.Stream(non_blocking=True),
    ):
        yield
        torch.cuda.synchronize()


@pytest.mark.gpu
@pytest.mark.parametrize("stride", [1, 2])
def test_out_is_ready_for_the_next_step_of_pytorch(stride, torch, apart):
    op = cgo.CsrOperator(MATRIX)
    x, out = (torch.zeros(size, dtype=torch.float64, device="cuda") for size in (3, 2 * stride))
    out = out[::stride]
    for value in (1, 2):  # The first call compiles, which waits for the stream.
        stall(torch, torch.cuda.current_stream().cuda_stream)
        x.fill_(value)
        assert op.apply(x, out=out) is out
        x.fill_(-1)
        assert out.clone().tolist() == [3 * value] * 2


#: Each gives the values of a tensor, and a call on it that does not read its result.
READERS = {
    "product": ([1.0, 2, 3], lambda t, g, op: op @ t),
    "rows": ([[1.0, 2], [3, 4]], lambda t, g, op: op.rdot(t)),
    "CsrOperator": ([[1.0, 2], [0, 4]], lambda t, g, op: cgo.CsrOperator(t).to_scipy().toarray()),
    "Graph": ([1, 2], lambda t, g, op: cgo.bfs(cgo.Graph.from_edges([0, 1], t), 0)),
    "sources": ([1, 2], lambda t, g, op: cgo.bfs_batch(g, t)),
    "barriers": (
        [False, True, False, False],
        lambda t, g, op: cgo.bfs(g, 0, barriers=t, return_predecessors=True)[1],
    ),
    "from_dense": ([1, 0, 1], lambda t, g, op: cgo.BitTensor.from_dense(t)),
    "from_indices": ([1, 2], lambda t, g, op: cgo.BitTensor.from_indices((3,), (t,))),
    "from_words": ([5], lambda t, g, op: cgo.BitTensor.from_words(t, (32,))),
}


@pytest.mark.gpu
@each("reader", READERS)
def test_an_input_may_be_changed_right_after_the_call(reader, torch, apart):
    def listed(result):
        return (result.to_dense() if isinstance(result, cgo.BitTensor) else result).tolist()

    values, call = reader
    g, op = path(4).graph(), cgo.CsrOperator(MATRIX)
    for _ in range(2):
        tensor = torch.tensor(values, device="cuda")
        result = call(tensor, g, op)
        tensor.zero_()
        assert listed(result) == listed(call(np.array(values), g, op))


@pytest.mark.gpu
def test_a_library_whose_stream_is_unknown_is_waited_for(torch, apart):
    class Foreign:
        def __init__(self, tensor):
            self.__dlpack__, self.__dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__

    op = cgo.CsrOperator(MATRIX)
    x, out = (torch.zeros(size, dtype=torch.float64, device="cuda") for size in (3, 2))
    for value in (1, 2):
        op.apply(Foreign(x.fill_(value)), out=Foreign(out))
        assert out.tolist() == [3 * value] * 2
