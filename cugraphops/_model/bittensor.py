"""`BitTensor`: a row of bits for each node."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .._arrays import checks, floats, packing
from .._arrays.interop import as_array, deliver, require_host_memory, result_home, to_backend
from .._arrays.reductions import any_set, bit_counts, total
from .._backends.backend import Backend
from .._backends.dispatch import select
from .._base.records import Array, row_words
from .labels import common_labels, labels_of
from .nodes import NodeMask, node_list

_PICKLE_VERSION = 1
_Shape = tuple[int, ...]


def _checked_shape(shape: Any) -> _Shape:
    sizes = tuple(shape) if isinstance(shape, Iterable) else (shape,)
    if not 1 <= len(sizes) <= 3:
        raise ValueError(f"shape is {sizes}; use (n,), (n, lanes) or (n, contexts, fields)")
    nodes, lane_count = f"the node count of shape {sizes}", f"a lane count of shape {sizes}"
    n = checks.dimension(checks.whole_number(sizes[0], nodes), nodes)
    lanes = [checks.whole_number(size, lane_count, 1) for size in sizes[1:]]
    checks.dimension(row_words(math.prod(lanes)), f"the 32-bit words per node in shape {sizes}")
    return (n, *lanes)


def _not_a_tensor(other: Any) -> TypeError:
    return TypeError(f"the other operand has type {type(other).__name__}; use BitTensor.from_dense")


class BitTensor(NodeMask):
    """A packed row of bits for each node, which `flow_step` and `flow_closure` move along edges.

    Its shape is `(n,)`, `(n, lanes)` or `(n, contexts, fields)`. Build one with `zeros`,
    `from_dense`, `from_indices` or `from_words`.

    The operators `|`, `&`, `^` and `~` give new tensors, and `==` gives one bool. `t[nodes]` gives
    the rows of those nodes as a dense NumPy array.

    Raises
    ------
    TypeError
        If the class is called directly.

    Examples
    --------
    >>> t = cgo.BitTensor.from_dense([[1, 0], [1, 1], [0, 0]])
    >>> (t & ~t).count(), t[[1]].tolist()
    (0, [[True, True]])
    """

    __module__ = "cugraphops"  # Pickles name the class, and this path is the lasting one.
    __array_ufunc__ = None  # Keeps NumPy from treating a tensor as one object in `array | t`.

    _rows: Array
    _shape: _Shape
    _backend: Backend

    def __init__(self) -> None:
        raise TypeError("use BitTensor.zeros, .from_dense, .from_indices or .from_words")

    @classmethod
    def _wrap(cls, rows: Array, shape: _Shape, backend: Backend, labels: Any = None) -> BitTensor:
        """`rows` has `row_words(lanes)` words per node, and its padding is zero."""
        tensor = cls.__new__(cls)
        tensor._rows, tensor._shape, tensor._backend, tensor._labels = rows, shape, backend, labels
        return tensor

    @classmethod
    def zeros(cls, shape: Any, *, backend: str | None = None) -> BitTensor:
        """Return a tensor with no bit set.

        Parameters
        ----------
        shape : int or tuple of int
            `(n,)`, `(n, lanes)` or `(n, contexts, fields)`, where n is the number of nodes.
        backend : str, optional
            The backend to use, such as `"cuda"` or `"numpy"`. The default is that of the innermost
            `use_backend`, else the variable `CUGRAPHOPS_BACKEND`, else `"auto"`.

        Returns
        -------
        BitTensor
            A new tensor of that shape.

        Raises
        ------
        ValueError
            If the shape does not have one to three axes, or a size is out of range. Every axis but
            the first needs a size of at least 1.
        TypeError
            If a size is not an integer.
        MemoryError
            If the tensor does not fit in the backend's memory.
        BackendUnavailableError
            If the backend that was asked for cannot run here.

        Examples
        --------
        >>> cgo.BitTensor.zeros((5, 2, 3)).shape
        (5, 2, 3)
        """
        chosen, shape = select(backend), _checked_shape(shape)
        words = row_words(math.prod(shape[1:]))
        with chosen.activate():
            chosen.require(4 * shape[0] * words, f"shape {shape}", "use fewer lanes")
            return cls._wrap(chosen.xp.zeros((shape[0], words), np.uint32), shape, chosen)

    @classmethod
    def from_dense(cls, array: Any, *, backend: str | None = None) -> BitTensor:
        """Return a tensor with a bit set wherever `array` is not zero.

        Parameters
        ----------
        array : array_like
            Booleans or numbers with one to three axes, of which the first counts the nodes. The
            rows of a pandas object with labels must be in the order of the graph's names.
        backend : str, optional
            The backend to use, such as `"cuda"` or `"numpy"`. The default is that of the innermost
            `use_backend`, else the variable `CUGRAPHOPS_BACKEND`, else `"auto"`.

        Returns
        -------
        BitTensor
            A new tensor of the array's shape.

        Raises
        ------
        ValueError
            If the array does not have one to three axes, or an axis after the first is empty.
        TypeError
            If the array holds neither booleans nor numbers.
        MemoryError
            If the tensor does not fit in the backend's memory.
        BackendUnavailableError
            If the backend that was asked for cannot run here.

        Examples
        --------
        >>> cgo.BitTensor.from_dense([0, 7, 1]).count()
        2
        """
        dense = checks.numbers(as_array(checks.listed(array), "array"), "array")
        tensor = cls.zeros(dense.shape, backend=backend)
        tensor._labels = labels_of(array)
        chosen, rows = tensor._backend, tensor._rows
        with chosen.activate():
            for part in packing.chunks(len(rows), tensor._lanes):
                bits = to_backend(floats.is_nonzero(dense[part]), chosen)
                rows[part] = packing.pack(bits.reshape(-1, tensor._lanes), rows.shape[1], chosen.xp)
        return tensor

    @classmethod
    def from_indices(cls, shape: Any, indices: Any, *, backend: str | None = None) -> BitTensor:
        """Return a tensor with the bits at `indices` set.

        Parameters
        ----------
        shape : int or tuple of int
            `(n,)`, `(n, lanes)` or `(n, contexts, fields)`, where n is the number of nodes.
        indices : tuple of array_like
            One array of positions for each axis, all of the same length, as `nonzero` returns them.
        backend : str, optional
            The backend to use, such as `"cuda"` or `"numpy"`. The default is that of the innermost
            `use_backend`, else the variable `CUGRAPHOPS_BACKEND`, else `"auto"`.

        Returns
        -------
        BitTensor
            A new tensor of that shape.

        Raises
        ------
        ValueError
            If the shape is invalid, a position is out of range, the arrays differ in length, or
            there is not one array for each axis.
        TypeError
            If `indices` is not a tuple, or does not hold numbers.
        MemoryError
            If the tensor does not fit in the backend's memory.
        BackendUnavailableError
            If the backend that was asked for cannot run here.

        Examples
        --------
        >>> cgo.BitTensor.from_indices((2, 3), ([0, 1], [2, 0])).to_dense().tolist()
        [[False, False, True], [True, False, False]]
        """
        shape = _checked_shape(shape)
        if not isinstance(indices, tuple):
            raise TypeError(f"indices is a {type(indices).__name__}; pass a tuple of arrays")
        if len(indices) != len(shape):
            arrays = checks.counted(len(indices), "array", "arrays")
            raise ValueError(f"indices has {arrays}; pass one per axis of {shape}")
        tensor = cls.zeros(shape, backend=backend)
        chosen, xp = tensor._backend, tensor._backend.xp
        with chosen.activate():
            axes: list[Array] = []
            for axis, size in enumerate(shape):
                name = f"indices[{axis}]"
                array = checks.vector(indices[axis], name, axes[0].size if axes else None, "bit")
                array = checks.integers(array, name, 0, size - 1)
                axes.append(to_backend(array, chosen).astype(np.int64))
            lane = xp.zeros_like(axes[0])
            for array, size in zip(axes[1:], shape[1:], strict=True):
                lane = lane * size + array
            cells = axes[0] * tensor._rows.shape[1] + lane // 32
            if cells.size:
                xp.bitwise_or.at(tensor._rows.ravel(), cells, (1 << lane % 32).astype(np.uint32))
        return tensor

    @classmethod
    def from_words(cls, words: Any, shape: Any, *, backend: str | None = None) -> BitTensor:
        """Return the tensor whose `to_words()` is `words`.

        Parameters
        ----------
        words : array_like
            Unsigned 32-bit words. Bit `b` of the flattened tensor is bit `b % 32` of word
            `b // 32`, with no padding between nodes.
        shape : int or tuple of int
            `(n,)`, `(n, lanes)` or `(n, contexts, fields)`, where n is the number of nodes.
        backend : str, optional
            The backend to use, such as `"cuda"` or `"numpy"`. The default is that of the innermost
            `use_backend`, else the variable `CUGRAPHOPS_BACKEND`, else `"auto"`.

        Returns
        -------
        BitTensor
            A new tensor of that shape.

        Raises
        ------
        ValueError
            If the shape is invalid, the number of words does not suit it, a word is out of range,
            or a spare bit of the last word is set.
        TypeError
            If `words` does not hold numbers.
        MemoryError
            If the tensor does not fit in the backend's memory.
        BackendUnavailableError
            If the backend that was asked for cannot run here.

        Examples
        --------
        >>> cgo.BitTensor.from_words([0b0110], (2, 2)).to_dense().tolist()
        [[False, True], [True, False]]
        """
        shape = _checked_shape(shape)
        n_bits = math.prod(shape)
        run = checks.vector(words, "words", -(-n_bits // 32), f"32 bits of shape {shape}")
        run = checks.integers(run, "words", 0, 2**32 - 1).astype(np.uint32, copy=False)
        if n_bits % 32 and int(run[-1]) >> n_bits % 32:
            raise ValueError(
                f"words ends in {int(run[-1]):#x}, with bits beyond the {n_bits} of shape {shape}; "
                "clear them, or check the shape"
            )
        tensor = cls.zeros(shape, backend=backend)
        chosen = tensor._backend
        with chosen.activate():
            packing.from_words(to_backend(run, chosen), tensor._rows, tensor._lanes, chosen.xp)
        return tensor

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of nodes, then the lane counts."""
        return self._shape

    @property
    def backend(self) -> str:
        """The name of the backend that holds the bits."""
        return self._backend.name

    @property
    def _lanes(self) -> int:
        return math.prod(self._shape[1:])

    def _require_copy(self, backend: Backend) -> None:
        what = f"another tensor of shape {self._shape}"
        require_host_memory(backend, self._rows.nbytes, what, "work on fewer lanes at a time")

    def _rows_on(self, backend: Backend) -> Array:
        if backend is self._backend:
            return self._rows
        with self._backend.activate():
            rows = self._backend.download(self._rows)
        return backend.upload(rows)

    def _mask(self) -> Array:
        with self._backend.activate():
            return deliver(self._rows[:, 0] != 0, self._backend, self._backend.on_gpu)

    def count(self, axis: int | tuple[int, ...] | None = None) -> Any:
        """Count the set bits, as NumPy's `sum` of the dense array would.

        Parameters
        ----------
        axis : int or tuple of int, optional
            The axes to count along. The default is all of them.

        Returns
        -------
        int or numpy.ndarray of int64
            One number if every axis is counted, and otherwise an array over the other axes.

        Raises
        ------
        ValueError
            If an axis is out of range or is repeated.
        TypeError
            If an axis is not an integer.

        Examples
        --------
        >>> t = cgo.BitTensor.from_dense([[1, 1, 0], [0, 1, 0]])
        >>> t.count(), t.count(axis=0).tolist(), t.count(axis=1).tolist()
        (3, [1, 2, 0], [2, 1])
        """
        shape, xp = self._shape, self._backend.xp
        every = tuple(range(len(shape)))
        axes = every if axis is None else normalize_axis_tuple(axis, len(shape), "axis")
        with self._backend.activate():
            if len(axes) == len(shape):
                return total(bit_counts(self._rows))
            totals = xp.zeros([shape[i] for i in every if i not in axes], np.int64)
            for part in packing.chunks(shape[0], self._lanes):
                if set(axes) == set(every[1:]):
                    totals[part] = bit_counts(self._rows[part]).sum(axis=1, dtype=np.int64)
                    continue
                dense = packing.unpack(self._rows[part], self._lanes, xp).reshape(-1, *shape[1:])
                totals[slice(None) if 0 in axes else part] += dense.sum(axis=axes, dtype=np.int64)
            return self._backend.download(totals)

    def nonzero(self) -> tuple[np.ndarray, ...]:
        """Return the positions of the set bits.

        Returns
        -------
        tuple of numpy.ndarray
            One int64 array for each axis, in row-major order, as `from_indices` takes them.

        Raises
        ------
        MemoryError
            If the result does not fit in memory.

        Examples
        --------
        >>> [axis.tolist() for axis in cgo.BitTensor.from_dense([[0, 1], [1, 0]]).nonzero()]
        [[0, 1], [1, 0]]
        """
        with self._backend.activate():
            if not self._backend.on_gpu:
                count, remedy = self.count(), "take rows with t[nodes]"
                self._backend.require(32 * count, f"listing {count:,} bits", remedy)
            found = packing.positions(self._rows, self._lanes, self._backend.xp)
            nodes, lanes = map(self._backend.download, found)
        if len(self._shape) == 3:
            return (nodes, *np.divmod(lanes, self._shape[2]))
        return (nodes, lanes)[: len(self._shape)]

    def __getitem__(self, nodes: Any) -> Any:
        if isinstance(nodes, tuple):
            raise TypeError(f"nodes is {nodes}; index by a list of nodes, then index the result")
        n, backend = self._shape[0], self._backend
        with backend.activate():
            chosen = np.arange(*nodes.indices(n)) if isinstance(nodes, slice) else nodes
            listed = node_list(chosen, n, "nodes")
            what = f"unpacking {listed.size:,} rows"
            require_host_memory(backend, listed.size * self._lanes, what, "take fewer")
            rows = self._rows[to_backend(listed, backend)]
            dense = BitTensor._wrap(rows, (len(rows), *self._shape[1:]), backend).to_dense()
        return dense[0] if isinstance(nodes, int | np.integer) else dense

    def to_dense(self, device: bool = False) -> Array:
        """Return the bits unpacked, one byte each.

        Parameters
        ----------
        device : bool, default False
            True gives a CuPy array and False gives a NumPy array.

        Returns
        -------
        array of bool
            An array of the tensor's shape.

        Raises
        ------
        MemoryError
            If the result does not fit in memory.
        BackendUnavailableError
            If `device` is True and there is no usable GPU.

        Examples
        --------
        >>> cgo.BitTensor.from_indices((3,), ([1],)).to_dense().tolist()
        [False, True, False]
        """
        rows, n, lanes, backend = self._rows, self._shape[0], self._lanes, self._backend
        with backend.activate():
            home, what = result_home(backend, device), f"a dense array of shape {self._shape}"
            home.require(n * lanes, what, "take rows with t[nodes]")
            dense = home.xp.empty((n, lanes), np.bool_)
            for part in packing.chunks(n, lanes):
                dense[part] = packing.unpack(deliver(rows[part], backend, device), lanes, home.xp)
            return dense.reshape(self._shape)

    def to_words(self, device: bool = False) -> Array:
        """Return the bits packed into 32-bit words, as `from_words` takes them.

        Parameters
        ----------
        device : bool, default False
            True gives a CuPy array and False gives a NumPy array.

        Returns
        -------
        array of uint32
            A vector in which bit `b` of the flattened tensor is bit `b % 32` of word `b // 32`. The
            spare bits of the last word are zero.

        Raises
        ------
        MemoryError
            If the result does not fit in memory.
        BackendUnavailableError
            If `device` is True and there is no usable GPU.

        Examples
        --------
        >>> cgo.BitTensor.from_dense([[1, 0, 0], [1, 0, 0]]).to_words().tolist()
        [9]
        """
        with self._backend.activate():
            self._require_copy(self._backend)
            words = packing.to_words(self._rows, self._lanes, self._backend.xp)
            return deliver(words, self._backend, device)

    def _combine(self, other: Any, combine: Callable[[Array, Array], Array]) -> BitTensor:
        if not isinstance(other, BitTensor):
            raise _not_a_tensor(other)
        if other._shape != self._shape:
            raise ValueError(f"the shapes are {self._shape} and {other._shape}; make them equal")
        labels = common_labels(self._labels, other._labels)
        with self._backend.activate():
            self._require_copy(self._backend)
            rows = combine(self._rows, other._rows_on(self._backend))
        return BitTensor._wrap(rows, self._shape, self._backend, labels)

    def __or__(self, other: BitTensor) -> BitTensor:
        return self._combine(other, operator.or_)

    def __and__(self, other: BitTensor) -> BitTensor:
        return self._combine(other, operator.and_)

    def __xor__(self, other: BitTensor) -> BitTensor:
        return self._combine(other, operator.xor)

    def __invert__(self) -> BitTensor:
        xp = self._backend.xp
        with self._backend.activate():
            self._require_copy(self._backend)
            full_row = packing.pack(xp.ones((1, self._lanes), np.bool_), self._rows.shape[1], xp)
            return BitTensor._wrap(self._rows ^ full_row, self._shape, self._backend, self._labels)

    def __eq__(self, other: object) -> bool:
        if hasattr(other, "__dlpack__"):  # A plain False would look like an answer.
            raise _not_a_tensor(other)
        if not isinstance(other, BitTensor):
            return NotImplemented
        with self._backend.activate():
            return other._shape == self._shape and not any_set((self ^ other)._rows)

    def __bool__(self) -> bool:
        raise TypeError("a BitTensor is neither true nor false; test t.count()")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        if copy is False:
            raise ValueError("a BitTensor must be unpacked to become an array; leave out copy=")
        return np.asarray(self.to_dense(), dtype)

    def __iter__(self) -> Any:
        return iter(self.to_dense())

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> BitTensor:
        return self | self

    __copy__ = __deepcopy__

    def __getstate__(self) -> dict[str, Any]:
        return {"version": _PICKLE_VERSION, "shape": self._shape, "words": self.to_words()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        checks.pickle_version(state.get("version"), _PICKLE_VERSION, "BitTensor")
        vars(self).update(vars(BitTensor.from_words(state["words"], state["shape"])))

    def __repr__(self) -> str:
        return f"<BitTensor of shape {self._shape} on {self.backend!r}>"
