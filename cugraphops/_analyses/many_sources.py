"""One search per source, run bit-parallel in batches that fit the memory."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np

from .._arrays.checks import as_dtype, optional_count
from .._arrays.interop import namespace, require_host_memory, to_backend
from .._backends.backend import Backend
from .._base.records import Array, Rules
from .._engines.multi_source.findings import list_findings
from .._engines.multi_source.searches import count_many, search_many
from .batches import Output, batches
from .calls.realisable import Realisable, realisable
from .findings import Findings
from .query import Query
from .subgraphs import Subgraph

# What one source of a batch may cost, in bytes.
_PER_DEPTH = 8  # A target's depth, and that depth's bits while they are collected.
_PER_FINDING = 64  # A depth, and the arrays that turn it into a finding.
_JOINED = 20  # A finding's place in the result.


def _depths(graph: Subgraph, sources: Array, targets: Array | None) -> Array:
    width = graph.n_nodes if targets is None else targets.size
    depths = graph.backend.xp.empty((sources.size, width), np.int32)
    if width:
        search_many(graph.backend, graph.edges, sources, targets, graph.rules, depths)
    return depths


def _narrowed(depths: Array, dtype: np.dtype) -> Array:
    if dtype.itemsize < 4 and depths.size and (deepest := int(depths.max())) > np.iinfo(dtype).max:
        raise OverflowError(f"dtype {dtype} cannot hold depth {deepest}; widen it or set max_depth")
    return depths.astype(dtype, copy=False)


def bfs_batch(
    graph: Any,
    sources: Any,
    *,
    targets: Any = None,
    allow: Any = None,
    barriers: Any = None,
    max_depth: int | None = None,
    dtype: Any = np.int32,
    device: bool | None = None,
    progress: bool = False,
) -> Array:
    """Return the number of hops from each source to each node, or to each of `targets`.

    Many sources are searched at once, in batches that fit the memory.

    Parameters
    ----------
    graph : Graph or matrix
        The graph to search. A matrix is validated and uploaded on every call, so build a `Graph` if
        you search it twice.
    sources : int or array_like
        The nodes to search from, one search for each: a node number, an array or iterator of them,
        a set, a boolean mask or a `BitTensor` of shape `(n,)`. Order and repeats are kept, and a
        set or a mask is taken in ascending order.
    targets : int or array_like, optional
        The nodes whose depths are wanted, in the same forms as `sources`. The default is every
        node.
    allow : str, iterable of str or int, optional
        The kinds of edge that pass: a name, several names, or a 32-bit mask that is tested with
        `kind & allow`. By default every edge passes.
    barriers : int or array_like, optional
        Nodes that are reached but never left, even if the search starts there. Give node numbers or
        a boolean mask.
    max_depth : int, optional
        The most hops to take, inclusive. By default there is no limit.
    dtype : dtype, default numpy.int32
        The signed integer type of the result. A narrower one saves memory.
    device : bool, optional
        True gives CuPy arrays and False gives NumPy arrays. By default they are CuPy arrays if the
        graph was built from GPU data or an argument is on the GPU.
    progress : bool, default False
        Whether to show a progress bar on standard error.

    Returns
    -------
    array
        A matrix with a row for each source and a column for each target. An entry is the fewest
        hops between the two, or -1 if the target is not reached.

    Raises
    ------
    ValueError
        If a node is out of range, a mask has the wrong length, `allow` names a kind that the graph
        lacks, or `max_depth` is negative.
    TypeError
        If `dtype` is not a signed integer type, or another argument has the wrong type, as when
        nodes are given by name.
    OverflowError
        If a depth does not fit in `dtype`.
    MemoryError
        If the result does not fit in memory.
    BackendUnavailableError
        If `device` is True and there is no usable GPU.

    Examples
    --------
    >>> g = cgo.Graph.from_edges([0, 1], [1, 2])
    >>> cgo.bfs_batch(g, [0, 1], targets=[2, 0]).tolist()
    [[2, 0], [1, -1]]
    """
    if (dtype := as_dtype(dtype)).kind != "i":
        raise TypeError(f"dtype is {dtype}; pass a signed integer type, which can hold -1")
    with Query(graph, sources, targets, barriers, allow=allow, device=device) as q:
        backend, home = q.backend, q.home
        whole = Subgraph(backend, q.views.edges(), q.rules(barriers, max_depth))
        starts = q.backend_nodes(sources, "sources")
        distinct, columns, width = None, None, q.graph.n_nodes
        if targets is not None:
            wanted = q.nodes(targets, "targets")
            unique = namespace(wanted).unique(wanted, return_inverse=True)
            distinct, columns = (to_backend(array, backend) for array in unique)
            width = wanted.size
        shape = starts.size, width
        remedy = "pass targets, fewer sources or a narrower dtype, or use depth_counts"
        home.require(starts.size * width * dtype.itemsize, f"a result of {shape}", remedy)
        result = None
        each = (_PER_DEPTH + 2 * dtype.itemsize) * width
        output = Output(lambda _: distinct, lambda _: each, has_every_node=targets is None)
        for batch in batches(whole, starts, output, progress):
            depths = _narrowed(_depths(batch.graph, batch.sources, batch.targets), dtype)
            rows = q.deliver(depths if columns is None else depths.take(columns, 1))
            if result is None:
                # A single batch is the result, and spares a copy of what may be gigabytes.
                result = rows if rows.shape == shape else home.xp.empty(shape, dtype)
            if result is not rows:
                result[batch.rows] = rows
            del depths, rows
        return home.xp.empty(shape, dtype) if result is None else result


def depth_counts(
    graph: Any,
    sources: Any,
    *,
    allow: Any = None,
    barriers: Any = None,
    max_depth: int | None = None,
    progress: bool = False,
) -> Array:
    """Count the nodes at each number of hops from each source.

    Closeness and eccentricity follow from the counts, with no need for a matrix of depths. Many
    sources are searched at once, in batches that fit the memory.

    Parameters
    ----------
    graph : Graph or matrix
        The graph to search. A matrix is validated and uploaded on every call, so build a `Graph` if
        you search it twice.
    sources : int or array_like
        The nodes to search from, one search for each: a node number, an array or iterator of them,
        a set, a boolean mask or a `BitTensor` of shape `(n,)`. Order and repeats are kept, and a
        set or a mask is taken in ascending order.
    allow : str, iterable of str or int, optional
        The kinds of edge that pass: a name, several names, or a 32-bit mask that is tested with
        `kind & allow`. By default every edge passes.
    barriers : int or array_like, optional
        Nodes that are reached but never left, even if the search starts there. Give node numbers or
        a boolean mask.
    max_depth : int, optional
        The most hops to take, inclusive. By default there is no limit.
    progress : bool, default False
        Whether to show a progress bar on standard error.

    Returns
    -------
    array of int64
        A matrix whose entry `[i, d]` is the number of nodes d hops from source i. Its columns run
        from depth 0 to the deepest level found. The array is CuPy's if the graph was built from GPU
        data or an argument is on the GPU, and otherwise NumPy's.

    Raises
    ------
    ValueError
        If a node is out of range, a mask has the wrong length, `allow` names a kind that the graph
        lacks, or `max_depth` is negative.
    TypeError
        If an argument has the wrong type, as when nodes are given by name. `Graph.lookup` turns
        names into numbers.
    MemoryError
        If the result does not fit in memory.

    Examples
    --------
    >>> cgo.depth_counts(cgo.Graph.from_edges([0, 0, 1], [1, 2, 3]), [0, 1]).tolist()
    [[1, 2, 1], [1, 1, 0]]
    """
    with Query(graph, sources, barriers, allow=allow) as q:
        backend = q.backend
        whole = Subgraph(backend, q.views.edges(), q.rules(barriers, max_depth))
        starts = q.backend_nodes(sources, "sources")
        parts = (
            q.deliver(count_many(backend, part.edges, batch, part.rules))
            for _, part, batch, _ in batches(whole, starts, Output(), progress)
        )
        return stack_counts(parts, starts.size, q.home)


def stack_counts(counted: Iterable[Array], n_sources: int, home: Backend) -> Array:
    """The batches' counts in one array, as wide as the deepest, refused once it cannot fit."""
    parts, shape, remedy = [], (n_sources, 0), "pass max_depth, or fewer sources"
    for part in counted:
        parts.append(part)
        shape = n_sources, max(shape[1], part.shape[1])
        require_host_memory(home, 8 * shape[0] * shape[1], f"a result of {shape}", remedy)
    counts, first = home.xp.zeros(shape, np.int64), 0
    for part in parts:
        counts[first : first + part.shape[0], : part.shape[1]] = part
        first += part.shape[0]
    return counts


def require_room_for_findings(home: Backend, count: int) -> None:
    remedy = "pass fewer sources or sinks or, from Python, max_findings"
    require_host_memory(home, _JOINED * count, f"joining the {count:,} findings so far", remedy)


def _joined(parts: list[list[Array]], home: Backend) -> list[Array]:
    """The batches' sources, sinks, depths and indices."""
    if not parts:
        return [home.xp.empty(0, dtype) for dtype in (np.int32, np.int32, np.int32, np.int64)]
    return parts[0] if len(parts) == 1 else list(map(home.xp.concatenate, zip(*parts, strict=True)))


def _sinks_among(
    graph: Subgraph, sinks: Array, matched: Realisable | None
) -> Callable[[Array | None], Array]:
    """Picks the sinks from some nodes. With calls matched, one copy of a sink brings the other."""
    xp, searched = graph.backend.xp, matched.both_copies(sinks) if matched else sinks

    @cache
    def is_sink() -> Array:
        mask = xp.zeros(graph.n_nodes, np.bool_)
        mask[searched] = True
        return mask

    def among(nodes: Array | None) -> Array:
        if nodes is None:
            return searched
        found = nodes[is_sink().take(nodes)]
        return matched.both_copies(xp.unique(matched.first_copy(found))) if matched else found

    return among


def reachability(
    graph: Any,
    sources: Any,
    sinks: Any,
    *,
    allow: Any = None,
    barriers: Any = None,
    max_depth: int | None = None,
    match_calls: bool = False,
    max_findings: int | None = None,
    progress: bool = False,
) -> Findings:
    """Find which sources reach which sinks, and in how many hops.

    A source never finds itself, and the search goes on through sinks. Many sources are searched at
    once, in batches that fit the memory.

    Parameters
    ----------
    graph : Graph or matrix
        The graph to search. A matrix is validated and uploaded on every call, so build a `Graph` if
        you search it twice.
    sources : int or array_like
        The nodes to search from, one search for each: a node number, an array or iterator of them,
        a set, a boolean mask or a `BitTensor` of shape `(n,)`. Order and repeats are kept, and a
        set or a mask is taken in ascending order.
    sinks : int or array_like
        The nodes to look for, in the same forms as `sources`. Their order and repeats do not
        matter.
    allow : str, iterable of str or int, optional
        The kinds of edge that pass: a name, several names, or a 32-bit mask that is tested with
        `kind & allow`. By default every edge passes.
    barriers : int or array_like, optional
        Nodes that are reached but never left, even if the search starts there. Give node numbers or
        a boolean mask.
    max_depth : int, optional
        The most hops to take, inclusive. By default there is no limit.
    match_calls : bool, default False
        If True, a return edge may be taken only to the site of the latest call that is still open
        on the path, or freely if none is open. A whole call then counts as one hop. The graph must
        have `call_sites`.
    max_findings : int, optional
        Keep only this many of the first findings. By default all are kept.
    progress : bool, default False
        Whether to show a progress bar on standard error.

    Returns
    -------
    Findings
        One finding for each entry of `sources` and each distinct sink that it reaches, at the
        smallest depth. The arrays are CuPy's if the graph was built from GPU data or an argument is
        on the GPU, and otherwise NumPy's.

    Raises
    ------
    ValueError
        If a node is out of range, a mask has the wrong length, `allow` names a kind that the graph
        lacks, a limit is negative, or `match_calls` is set on a graph without call sites.
    TypeError
        If an argument has the wrong type, as when nodes are given by name. `Graph.lookup` turns
        names into numbers.
    MemoryError
        If the findings grow too many for the memory.

    Examples
    --------
    >>> g = cgo.Graph.from_edges([0, 1, 0, 3], [1, 2, 3, 4])
    >>> list(cgo.reachability(g, [0], sinks=[2, 4], barriers=[3]))
    [(0, 2, 2)]

    Nodes 0 and 1 each call node 2, which returns to 3 and to 4:

    >>> g = cgo.Graph.from_edges([0, 1, 2, 2], [2, 2, 3, 4], call_sites=[1, 2, -1, -2])
    >>> list(cgo.reachability(g, [0], sinks=[3, 4], match_calls=True))
    [(0, 3, 1)]
    """
    limit = optional_count(max_findings, "max_findings")
    with Query(graph, sources, sinks, barriers, allow=allow) as q:
        backend, home = q.backend, q.home
        whole = Subgraph(backend, q.views.edges(), q.rules(barriers, max_depth))
        starts = q.backend_nodes(sources, "sources")
        targets = to_backend(q.node_set(sinks, "sinks"), backend)
        if matched := realisable(q.views, whole.rules, match_calls):
            whole = Subgraph(backend, matched.edges, Rules(max_depth=whole.rules.max_depth))
        output = Output(_sinks_among(whole, targets, matched), lambda count: _PER_FINDING * count)
        parts, total = [], 0
        for batch in batches(whole, starts, output, progress):
            depths = _depths(batch.graph, batch.sources, batch.targets)
            depths = matched.nearer_copy(depths) if matched else depths
            ends = starts[batch.rows], batch.graph.original(batch.targets[: depths.shape[1]])
            room = None if limit is None else limit - total
            count, found = list_findings(backend, depths, *ends, batch.rows.start, room)
            parts.append([q.deliver(array) for array in found])
            total += count
            if limit is not None and total > limit:
                break
            require_room_for_findings(home, total)
        source, sink, depth, index = _joined(parts, home)
        return Findings(source, sink, depth, index, truncated=total > source.size)
