"""Dataflow: moving a `BitTensor` along a graph's edges."""

from typing import Any

from .._arrays.reductions import any_set
from .._base.records import Array
from .._engines.multi_source import flow as engine
from .._model.bittensor import BitTensor
from .._model.labels import require_node_order
from .calls.gen_kill import matched_closure
from .calls.realisable import read_match_calls
from .query import Query


def _check(tensor: Any, name: str, shape: tuple[int, ...] | None = None) -> None:
    if not isinstance(tensor, BitTensor):
        raise TypeError(f"{name} is a {type(tensor).__name__}; pass a BitTensor (see .from_dense)")
    if shape is not None and tensor.shape != shape:
        raise ValueError(f"{name} has shape {tensor.shape}; give it the shape of tensor, {shape}")


def _operands(q: Query, tensor: BitTensor, kill: BitTensor | None) -> tuple[Array, Array]:
    """The rows of `tensor` and of `kill`, if any, on the graph's backend."""
    graph, n = q.graph, q.graph.n_nodes
    _check(tensor, "tensor")
    if tensor.shape[0] != n:
        raise ValueError(f"tensor has shape {tensor.shape}; give it {n} rows, one a node")
    require_node_order(tensor._labels, graph, "tensor")
    if kill is None:
        return tensor._rows_on(q.backend), None
    _check(kill, "kill", tensor.shape)
    require_node_order(kill._labels, graph, "kill")
    return tensor._rows_on(q.backend), kill._rows_on(q.backend)


def flow_step(
    graph: Any,
    tensor: BitTensor,
    *,
    allow: Any = None,
    kill: BitTensor | None = None,
    out: BitTensor | None = None,
) -> BitTensor:
    """Move a tensor's bits one hop along the edges.

    Node v gets the OR of `tensor[u] & ~kill[u]` over its passing edges from u to v. The input's own
    bits are not kept.

    Parameters
    ----------
    graph : Graph or matrix
        The graph along whose edges the bits move. A matrix is validated and uploaded on every call,
        so build a `Graph` if you use it twice.
    tensor : BitTensor
        A row of bits for each node. It is not changed, and is copied over if it is on another
        backend than the graph.
    allow : str, iterable of str or int, optional
        The kinds of edge that pass: a name, several names, or a 32-bit mask that is tested with
        `kind & allow`. By default every edge passes.
    kill : BitTensor, optional
        The bits that may not leave each node, in the shape of `tensor`. A node whose whole row is
        set is a barrier.
    out : BitTensor, optional
        A tensor of the same shape to overwrite with the result. It may not be `tensor` or `kill`.

    Returns
    -------
    BitTensor
        The bits that arrive at each node: `out` if that is given, and otherwise a new tensor on the
        graph's backend.

    Raises
    ------
    ValueError
        If `tensor` does not have a row for each node, the shapes differ, `out` is also an input, or
        `allow` names a kind that the graph lacks.
    TypeError
        If `tensor`, `kill` or `out` is not a `BitTensor`.

    Examples
    --------
    >>> g = cgo.Graph.from_csr([0, 2, 3, 4, 4], [1, 2, 3, 3])
    >>> hex(cgo.flow_step(g, cgo.BitTensor.from_words([0x11], (4, 2, 2))).to_words()[0])
    '0x1110'
    """
    with Query(graph, allow=allow) as q:
        backend, rules = q.backend, q.rules()
        rows, killed = _operands(q, tensor, kill)
        if out is not None:
            _check(out, "out", tensor.shape)
            if out is tensor or out is kill:
                raise ValueError("out is also tensor or kill; pass a separate BitTensor")
        if out is not None and out._backend is backend:
            result = out
        else:
            tensor._require_copy(backend)
            blank = backend.xp.empty(rows.shape, rows.dtype)
            result = BitTensor._wrap(blank, tensor.shape, backend)
        engine.flow_step(backend, q.views.edges(), rows, killed, rules, result._rows)
        if out is not None:
            out._labels = None  # Its rows are now in node order.
        if out is None or out is result:
            return result
    with out._backend.activate():
        out._rows = result._rows_on(out._backend)
    return out


def flow_closure(
    graph: Any,
    tensor: BitTensor,
    *,
    allow: Any = None,
    kill: BitTensor | None = None,
    max_depth: int | None = None,
    match_calls: bool = False,
    return_converged: bool = False,
) -> Any:
    """Return the smallest superset of `tensor` to which `flow_step` adds nothing.

    In a gen/kill analysis, `flow_closure(g, flow_step(g, gen), kill=kill)` gives the facts that
    enter each node. On `g.T` it gives those that leave it, as liveness needs.

    Parameters
    ----------
    graph : Graph or matrix
        The graph along whose edges the bits move. A matrix is validated and uploaded on every call,
        so build a `Graph` if you use it twice.
    tensor : BitTensor
        A row of bits for each node. It is not changed, and is copied over if it is on another
        backend than the graph.
    allow : str, iterable of str or int, optional
        The kinds of edge that pass: a name, several names, or a 32-bit mask that is tested with
        `kind & allow`. By default every edge passes.
    kill : BitTensor, optional
        The bits that may not leave each node, in the shape of `tensor`. A node whose whole row is
        set is a barrier.
    max_depth : int, optional
        The most steps to take. By default the steps go on until nothing changes.
    match_calls : bool, default False
        Whether a return must go to the site of the latest open call. A bit then arrives only along
        such a path, on which it is not killed. A whole call is one step of `max_depth`.
    return_converged : bool, default False
        Whether to return `converged` too.

    Returns
    -------
    closed : BitTensor
        A new tensor on the graph's backend, with the input's bits and all that they lead to.
    converged : bool
        Returned only with `return_converged`. It is True if `max_depth` cut nothing off.

    Raises
    ------
    ValueError
        If `tensor` does not have a row for each node, `kill` has another shape, `allow` names a
        kind that the graph lacks, or `max_depth` is negative.
    TypeError
        If `tensor` or `kill` is not a `BitTensor`.

    Examples
    --------
    >>> g = cgo.Graph.from_edges([0, 1, 2], [1, 2, 3])
    >>> gen, kill = cgo.BitTensor.from_dense([1, 0, 0, 0]), cgo.BitTensor.from_dense([0, 0, 1, 0])
    >>> cgo.flow_closure(g, cgo.flow_step(g, gen), kill=kill).to_dense().tolist()
    [False, True, True, False]
    """
    with Query(graph, allow=allow) as q:
        backend, rules = q.backend, q.rules(None, max_depth)
        rows, killed = _operands(q, tensor, kill)
        if is_matched := read_match_calls(q.views, match_calls):
            within = matched_closure(q.views, rules, rows, killed)
            closed = within(rules.max_depth)
        else:
            closed = engine.flow_closure(backend, q.views.edges(), rows, killed, rules)
        result = BitTensor._wrap(closed, tensor.shape, backend)
        if not return_converged:
            return result
        if max_depth is None:
            return result, True
        if is_matched:  # A step may add no bit although a later one does.
            beyond = within(None)
        else:
            beyond = backend.xp.empty_like(closed)
            engine.flow_step(backend, q.views.edges(), closed, killed, rules, beyond)
        return result, not any_set(beyond & ~closed)
