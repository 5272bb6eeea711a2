"""The measures of a network that take a search from every node."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np

from .. import network
from .._arrays import checks
from .._arrays.interop import to_host
from .._model.graph import Graph
from ..network._betweenness import countable_links, path_shares, sample, scaled
from ..network._distance import closeness_of
from ..network._query import NetworkQuery
from . import _job
from ._gathered import results

_FLAGS = ("weighted", "normalized", "endpoints")


def _query(graph: Any, weighted: bool = False, directed: bool | None = None) -> NetworkQuery:
    return NetworkQuery(graph, directed=directed, weighted=weighted, device=False)


def _job_of(
    client: Any, task: Callable[..., Any], graph: Any, sources: Any, options: dict[str, Any]
) -> _job.Job:
    """With the options checked, `directed` settled, and each source once."""
    checked = options | {key: checks.flag(options[key], key) for key in _FLAGS if key in options}
    graph = _job.graph_to_send(graph, weighted := checked.get("weighted", False))
    with _query(graph, weighted, options.get("directed")) as q:
        if weighted:  # Each worker would print a traceback for a bad weight.
            q.require_lengths()
        if weighted and task is not _closeness:
            countable_links(q)
        checked["directed"] = q.directed
        return _job.Job(client, task, graph, to_host(sample(q, sources)), checked)


def _summed(job: _job.Job, batch_size: Any) -> np.ndarray:
    """In the batches' order, so that each run gives the same bits."""
    with closing(results(job, batch_size, fewest=1)) as batches:
        return sum((part for _, part in batches), np.zeros(()))


def _node_shares(graph: Graph, sources: np.ndarray, endpoints: bool, **reading: Any) -> np.ndarray:
    with _query(graph, **reading) as q:
        return q.deliver(path_shares(q, q.backend.upload(sources), False, endpoints))


def betweenness_centrality(
    client: Any, graph: Any, *, sources: Any = None, batch_size: int | None = None, **options: Any
) -> np.ndarray:
    """Return each node's share of the shortest paths, with the sources spread over a cluster.

    The answer is the one that `cgo.network.betweenness_centrality` gives on one machine, but for
    rounding errors.

    Parameters
    ----------
    client : dask.distributed.Client
        An open, synchronous client of the cluster.
    graph : Graph or matrix
        The graph, which must fit on each worker. A `Graph` is sent to the workers once, and a
        matrix on every call.
    sources : array_like, optional
        A set of nodes whose paths stand for those from all, as a sample. By default all nodes.
    batch_size : int, optional
        The number of sources in a task. By default each thread of the cluster gets about four
        tasks, of at most 4,096 sources each.
    **options
        `weighted` reads the weights as lengths, `directed=False` lets each edge go both ways, and
        `progress` shows a bar. `normalized=False` does not divide by the number of pairs, and
        `endpoints` counts a path for its two ends too.

    Returns
    -------
    numpy.ndarray of float64
        Each node's betweenness.

    Raises
    ------
    TypeError
        If `client` is not a synchronous client, an option is unknown, or an argument has the wrong
        type.
    ValueError
        If the client is closed, `sources` is empty, `batch_size` is below 1, or if `weighted` is
        set and a weight is negative, zero, or too small to change a distance.

    Examples
    --------
    >>> from dask.distributed import Client
    >>> g = cgo.Graph.from_edges([0, 1, 2], [1, 2, 3])
    >>> with Client(processes=False, dashboard_address=None) as client:
    ...     cgo.distributed.betweenness_centrality(client, g, normalized=False).tolist()
    [0.0, 2.0, 2.0, 0.0]
    """
    _job.check_call(client, network.betweenness_centrality, options, "device")
    normalized = checks.flag(options.pop("normalized", True), "normalized")
    job = _job_of(client, _node_shares, graph, sources, {"endpoints": False} | options)
    endpoints, directed = job.options["endpoints"], job.options["directed"]
    return scaled(_summed(job, batch_size), job.sources, normalized, endpoints, directed)


def _edge_shares(graph: Graph, sources: np.ndarray, **options: Any) -> np.ndarray:
    """A sample's scores are a mean over its sources, and this is their sum."""
    sampled = sources if sources.size else None  # A graph with no nodes.
    return sources.size * network.edge_betweenness_centrality(graph, sources=sampled, **options)


def edge_betweenness_centrality(
    client: Any, graph: Any, *, sources: Any = None, batch_size: int | None = None, **options: Any
) -> np.ndarray:
    """Return each edge's share of the shortest paths, with the sources spread over a cluster.

    The answer is the one that `cgo.network.edge_betweenness_centrality` gives on one machine, but
    for rounding errors.

    Parameters
    ----------
    client : dask.distributed.Client
        An open, synchronous client of the cluster.
    graph : Graph or matrix
        The graph, which must fit on each worker. A `Graph` is sent to the workers once, and a
        matrix on every call.
    sources : array_like, optional
        A set of nodes whose paths stand for those from all, as a sample. By default all nodes.
    batch_size : int, optional
        The number of sources in a task. By default each thread of the cluster gets about four
        tasks, of at most 4,096 sources each.
    **options
        `weighted` reads the weights as lengths, `directed=False` lets each edge go both ways, and
        `progress` shows a bar. `normalized=False` does not divide by the number of pairs.

    Returns
    -------
    numpy.ndarray of float64
        Each edge's betweenness, in the order of `Graph.edges`.

    Raises
    ------
    TypeError
        If `client` is not a synchronous client, an option is unknown, or an argument has the wrong
        type.
    ValueError
        If the client is closed, `sources` is empty, `batch_size` is below 1, or if `weighted` is
        set and a weight is negative, zero, or too small to change a distance.

    Examples
    --------
    >>> from dask.distributed import Client
    >>> g = cgo.Graph.from_edges([0, 1, 2], [1, 2, 3])
    >>> with Client(processes=False, dashboard_address=None) as client:
    ...     cgo.distributed.edge_betweenness_centrality(client, g, normalized=False).tolist()
    [3.0, 4.0, 3.0]
    """
    _job.check_call(client, network.edge_betweenness_centrality, options, "device")
    job = _job_of(client, _edge_shares, graph, sources, options)
    return _summed(job, batch_size) / max(job.sources.size, 1)


def _closeness(graph: Graph, nodes: np.ndarray, **reading: Any) -> np.ndarray:
    with _query(graph, **reading) as q:
        return q.deliver(closeness_of(q, q.backend.upload(nodes), False))


def closeness_centrality(
    client: Any, graph: Any, *, batch_size: int | None = None, **options: Any
) -> np.ndarray:
    """Return the inverse of the mean distance to each node, with the nodes spread over a cluster.

    The answer is the one that `cgo.network.closeness_centrality` gives on one machine.

    Parameters
    ----------
    client : dask.distributed.Client
        An open, synchronous client of the cluster.
    graph : Graph or matrix
        The graph, which must fit on each worker. A `Graph` is sent to the workers once, and a
        matrix on every call.
    batch_size : int, optional
        The number of sources in a task. By default each thread of the cluster gets about four
        tasks, of at most 4,096 sources each.
    **options
        `weighted` reads the weights as lengths, `directed=False` lets each edge go both ways, and
        `progress` shows a bar.

    Returns
    -------
    numpy.ndarray of float64
        Each node's closeness, which is 0 if no other reaches it.

    Raises
    ------
    TypeError
        If `client` is not a synchronous client, an option is unknown, or an argument has the wrong
        type.
    ValueError
        If the client is closed, `batch_size` is below 1, or if `weighted` is set and a weight is
        negative.

    Examples
    --------
    >>> from dask.distributed import Client
    >>> g = cgo.Graph.from_edges([0, 1, 2], [1, 2, 3])
    >>> with Client(processes=False, dashboard_address=None) as client:
    ...     cgo.distributed.closeness_centrality(client, g).round(3).tolist()
    [0.0, 0.333, 0.444, 0.5]
    """
    _job.check_call(client, network.closeness_centrality, options, "device")
    job = _job_of(client, _closeness, graph, None, options)
    fewest = 1 if job.options.get("weighted") else _job.WORD_OF_SOURCES
    with closing(results(job, batch_size, fewest)) as batches:
        return np.concatenate([part for _, part in batches])
