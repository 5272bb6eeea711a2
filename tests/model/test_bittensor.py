"""BitTensor: its conversions, its word format and its operators."""

import operator

import numpy as np
import pytest

import cugraphops as cgo
from cugraphops import BitTensor
from tests.oracles import LANE_COUNTS, assert_same, random_bits, refused, words

pytestmark = pytest.mark.usefixtures("backend")

SHAPES = [
    *[(n,) for n in (0, 1, 31, 32, 33, 1000)],
    *[(37, lanes) for lanes in (2, 8, 16, *LANE_COUNTS)],
    *[(0, 5), (0, 2, 3), (4, 2, 2), (11, 3, 5), (6, 4, 32), (5, 33, 2), (3, 1, 70), (2, 40, 41)],
]
every_shape = pytest.mark.parametrize("shape", SHAPES, ids=str)


@every_shape
def test_every_constructor_and_conversion_agrees(shape, backend):
    dense = random_bits(shape)
    for t in (
        BitTensor.from_dense(dense),
        BitTensor.from_words(words(dense), shape),
        BitTensor.from_indices(shape, dense.nonzero()),
    ):
        assert (t.shape, t.backend) == (shape, backend)
        assert_same(t.to_dense(), dense)
        assert_same(t.to_words(), words(dense), np.uint32)
        assert isinstance(t.nonzero(), tuple)
        assert [a.tolist() for a in t.nonzero()] == [a.tolist() for a in dense.nonzero()]
    assert_same(BitTensor.zeros(shape).to_dense(), np.zeros(shape, bool))


@every_shape
def test_count_is_numpys_sum(shape):
    dense = random_bits(shape)
    t = BitTensor.from_dense(dense)
    assert t.count() == dense.sum()
    pairs = [(0, 1), (1, 2), (0, 2)] if dense.ndim == 3 else []
    for axis in (*range(dense.ndim), -1, *pairs):
        np.testing.assert_array_equal(t.count(axis=axis), dense.sum(axis=axis), strict=True)


@every_shape
def test_operators_keep_spare_bits_clear(shape):
    a, b = random_bits(shape), random_bits(shape, seed=1)
    t, u = BitTensor.from_dense(a), BitTensor.from_dense(b)
    for result, expected in [(t | u, a | b), (t & u, a & b), (t ^ u, a ^ b), (~t, ~a)]:
        assert_same(result.to_words(), words(expected), np.uint32)
        assert result.count() == expected.sum()
        assert (result == BitTensor.from_dense(expected)) is True
    assert_same(t.to_dense(), a)
    assert_same(u.to_dense(), b)


def test_the_word_format():
    t = BitTensor.from_indices((3, 3, 5), ([0, 1, 2, 2], [0, 2, 0, 2], [1, 0, 2, 4]))
    assert t.to_words().tolist() == [1 << 1 | 1 << 25, 1 << (32 - 32) | 1 << (44 - 32)]


@pytest.mark.parametrize("shape", [(9,), (9, 5), (9, 65), (9, 3, 11)], ids=str)
def test_indexing_gives_dense_rows(shape):
    dense = random_bits(shape)
    t = BitTensor.from_dense(dense)
    for nodes in ([8, 0, 8], np.uint8([3]), np.arange(9) % 2 == 0, []):
        assert_same(t[nodes], dense[nodes])
    assert np.array_equal(t[4], dense[4])
    for node in (9, -1):
        with refused(str(node), error=(ValueError, IndexError)):
            t[[node]]


def test_equality_is_one_bool():
    zeros = BitTensor.zeros((5, 33))
    last_bit = BitTensor.from_indices((5, 33), ([4], [32]))
    assert (zeros == last_bit) is False
    assert (zeros != last_bit) is True
    assert (zeros == BitTensor.zeros((33, 5))) is False
    assert (zeros == BitTensor.zeros((5, 33), backend="numpy")) is True
    assert (zeros == "zeros") is False


def test_repeated_indices_set_a_bit_once():
    t = BitTensor.from_indices((4, 3), ([2, 2, 0, 2], [1, 1, 0, 1]))
    assert [a.tolist() for a in t.nonzero()] == [[0, 2], [0, 1]]


def test_from_dense_takes_any_layout_and_nonzero_values():
    values = random_bits((10, 70)) * 256
    for array in (values, values / 1024, np.asfortranarray(values), values[::-2, 1::3], [0, 2]):
        assert_same(BitTensor.from_dense(array).to_dense(), np.asarray(array) != 0)


@pytest.mark.parametrize("shape", [(64,), (2, 32)], ids=str)
def test_a_tensor_shares_no_memory_with_inputs_or_outputs(shape):
    given = np.uint32([5, 9])
    t = BitTensor.from_words(given, shape)
    given[:] = 0
    t.to_words()[:] = 0
    t.to_dense()[:] = False
    assert t.to_words().tolist() == [5, 9]


@pytest.mark.gpu
def test_more_than_2_to_the_32_bits(backend):
    """Marked for the GPU machine on both backends, since each tensor takes half a gigabyte."""
    n, lanes = 2**20 + 3, 4096
    t = BitTensor.from_indices((n, lanes), ([1, n - 1], [7, lanes - 1]))
    assert t.count() == 2
    assert np.flatnonzero(t[[n - 1]]).tolist() == [lanes - 1]
    stepped = cgo.flow_step(cgo.Graph.from_edges([n - 1, 1], [2, n - 2]), t)
    assert [a.tolist() for a in stepped.nonzero()] == [[2, n - 2], [lanes - 1, 7]]
    assert (~t).count() == n * lanes - 2


@pytest.mark.parametrize("shape", [(), (-1,), (3, 0), (3, 2, -2), (3, 1.5), (2, 2, 2, 2)], ids=str)
def test_bad_shapes_are_refused(shape):
    with refused("shape", str(shape)):
        BitTensor.zeros(shape)


@pytest.mark.parametrize(
    ("indices", "shown"),
    [
        (([4], [0]), "4"),
        (([0], [3]), "3"),
        (([-1], [0]), "-1"),
        (([2**32], [0]), str(2**32)),
        (([0.5], [0]), "0.5"),
        (([0],), ""),
        (([0, 1], [0, 1, 2]), ""),
    ],
    ids=str,
)
def test_bad_indices_are_refused(indices, shown):
    with refused("indices", shown):
        BitTensor.from_indices((4, 3), indices)


@pytest.mark.parametrize("bad", [[1], [1, 0, 0], [2**32, 0], [0.5, 0], [0, 1 << 8]], ids=str)
def test_bad_words_are_refused(bad):
    """Forty bits take two words, and the last 24 bits of the second are spare."""
    with refused("words"):
        BitTensor.from_words(bad, (8, 5))


@pytest.mark.parametrize("combine", [operator.or_, operator.and_, operator.xor])
def test_operators_need_tensors_of_one_shape(combine):
    t = BitTensor.zeros((4, 6))
    with refused("(4, 6)", "(4, 2, 3)", error=ValueError):
        combine(t, BitTensor.zeros((4, 2, 3)))
    with pytest.raises(TypeError):
        combine(t, 1)


def test_a_bad_axis_is_refused():
    with refused("axis", "2"):
        BitTensor.zeros((4, 6)).count(axis=2)
