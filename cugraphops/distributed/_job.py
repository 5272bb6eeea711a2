"""One call's graph and options, checked on the client and run batch by batch on the workers."""

import reprlib
from collections.abc import Callable
from inspect import signature
from typing import Any, NamedTuple

import numpy as np

from .._analyses.calls.realisable import read_match_calls
from .._arrays import checks
from .._arrays.interop import to_host
from .._backends.dispatch import use_backend
from .._base.forks import Lock
from .._model.allowing import checked_allow
from .._model.graph import Graph, as_graph, assemble, views_of
from .._model.nodes import node_list
from ._memory import within_limit

_BATCHES_PER_THREAD = 4  # So that the workers finish together.
_MOST_SOURCES = 4096  # Enough that, on a GPU too, a batch outweighs what Dask adds to it.
WORD_OF_SOURCES = 64  # Fewer sources cost the bit lanes as much.


def run(sources: np.ndarray, job_name: str) -> Any:
    from dask.distributed import get_worker

    from ._broadcast import fetch

    search, options, graph_name, backwards = fetch(job_name)
    graph = within_limit(fetch(graph_name), get_worker())
    return search(graph.T if backwards else graph, sources, **options)


class Job(NamedTuple):
    client: Any
    search: Callable[..., Any]  # search(graph, sources, **options)
    graph: Graph
    sources: np.ndarray
    options: dict[str, Any]

    def submit(self) -> Any:
        """Place the job, and its graph unless the cluster has it or its reverse. Gives a lease."""
        from ._broadcast import name_of, place

        client, views = self.client, views_of(self.graph)
        leases: dict[str, Any] = views.kept.get("leases", dict)
        with views.kept.get("sending", Lock).held:
            if client.id not in leases or leases[client.id].cancelled():  # As a restart leaves it.
                # Workers search by number, and may not even be able to load the names.
                leases[client.id] = place(client, assemble(views.as_stored, self.graph.kind_names))
            lease = leases[client.id]
        return place(client, (self.search, self.options, name_of(lease), views.reversed), lease)

    def sources_per_task(self, asked: Any, fewest: int, most: int = _MOST_SOURCES) -> int:
        if asked is not None:
            return checks.whole_number(asked, "batch_size", lowest=1)
        threads = max(1, sum(self.client.nthreads().values()))
        share = -(-self.sources.size // (_BATCHES_PER_THREAD * threads * fewest)) * fewest
        return max(1, min(share, most, _MOST_SOURCES))


def is_closed(client: Any) -> bool:
    return client.status in ("closing", "closed")


def check_call(client: Any, like: Callable[..., Any], options: dict[str, Any], *not_: str) -> None:
    """Refuse a wrong client, and any option that is not one of `like`'s or is among `not_`."""
    if not hasattr(client, "register_plugin") or client.asynchronous:
        remedy = "pass a synchronous dask.distributed.Client first"
        raise TypeError(f"client is {reprlib.repr(client)}; {remedy}")
    if is_closed(client):
        raise ValueError("client is closed; make the call inside its `with` block, or open another")
    given_apart = ("g", "graph", "csgraph", "sources", "sinks", "indices", *not_)
    known = [name for name in signature(like).parameters if name not in given_apart]
    if unknown := [name for name in options if name not in known]:
        cause = f"{like.__name__} takes no {unknown[0]}= on a cluster"
        raise TypeError(f"{cause}; its options are {known}")


def graph_to_send(graph: Any, weighted: bool = False) -> Graph:
    with use_backend("numpy"):  # A matrix is only passing through.
        return as_graph(graph, weighted)


def traversal(client: Any, search: Any, graph: Any, sources: Any, options: dict[str, Any]) -> Job:
    """The job of a search, checked, in forms that a worker without a GPU can load."""
    graph = graph_to_send(graph)
    checked = options | {"allow": checked_allow(graph, options.get("allow"))}
    if "max_depth" in options:
        checked["max_depth"] = checks.optional_count(options["max_depth"], "max_depth")
    read_match_calls(views_of(graph), options.get("match_calls", False))
    for name in ("barriers", "zones", "sinks", "targets"):
        if name in options and (name == "sinks" or options[name] is not None):
            checked[name] = to_host(node_list(options[name], graph, name))
    return Job(client, search, graph, to_host(node_list(sources, graph, "sources")), checked)
