"""Making the `Network` of a call, from NetworkX's graph or from ours."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._backends.backend import Backend
from .._base.records import Csr
from .._engines.csr.building import merged
from .._model import networkx_graphs as dicts
from .._model.graph import Graph, assemble, views_of
from .._model.names import NameIndex, as_objects, items_of
from .._model.views import Merge, Views
from .memo import Memo, memo_of, size_of
from .network import Network
from .plans import Plan, require

# Any other type, such as float32 or Fraction, has an arithmetic of its own.
_WHOLE, _REAL = {int, bool, np.int64}, {float, np.float64}
_EXACT = 2.0**53  # Up to here, float64 adds integers as Python does.


def _require_summable(weights: Any, is_whole: bool) -> None:
    with np.errstate(over="ignore"):
        total = float(abs(weights).sum())
    require(total < (_EXACT if is_whole else np.inf), "a weight is NaN, infinite or huge")


def _mixed_weights(G: Any, rows: list[dict[Any, Any]], plan: Plan) -> tuple[list[Any], set[type]]:
    """The weight of each entry, and the types among all the edges' weights."""
    key, held = plan.weight, dicts.entries(rows)
    if not G.is_multigraph():
        given = [data.get(key, 1) for data in held] if any(dicts.entries(rows)) else []
        return given, set(map(type, given))
    parallel = [[data.get(key, 1) for data in edges.values()] for edges in held]
    types = {type(weight) for weights in parallel for weight in weights}
    join: Any = sum if plan.adds_up else min
    return (list(map(join, parallel)) if types <= _WHOLE | _REAL else []), types


def _weights(
    G: Any, rows: list[dict[Any, Any]], plan: Plan
) -> tuple[np.ndarray, set[type], list[Any] | None]:
    """As float64, with their types, and as they were given if that does not follow from those."""
    is_one_way = any(each.is_directed() for each in dicts.underlying(G))
    require(G.is_directed() or not is_one_way, "it is an undirected view of a digraph")
    found = None if G.is_multigraph() else dicts.uniform(dicts.entries(rows), plan.weight)
    if found is not None:
        return found.astype(np.float64, copy=False), {type(found.item(0))}, None
    given, types = _mixed_weights(G, rows, plan)
    require(types <= _WHOLE | _REAL, "a weight is neither an int nor a float")
    try:
        return np.fromiter(given, np.float64, len(given)), types, given
    except OverflowError:
        return np.array([np.inf]), types, given


def _structure(G: Any, backend: Backend, reverse: bool) -> tuple[Graph, NameIndex]:
    memo = (kept := memo_of(G)) or Memo()
    # NetworkX clears its cache only after a bulk change, which may fail or call us halfway.
    if (size := size_of(G) if kept else None) != memo.size or memo.names is None:
        memo.size, memo.names, memo.structures = size, NameIndex(as_objects(G)), {}
    if (graph := memo.structures.get((backend, reverse))) is None:
        nodes = memo.names.names.tolist()
        rows = dicts.structure(nodes, dicts.rows_of(G._pred if reverse else G._adj, nodes))
        if not G.is_directed() and dicts.is_view(G):
            matrix = rows.as_scipy().copy()  # Comparing may sort the rows.
            require(not (matrix != matrix.T).nnz, "the view's filter hides one way of a link")
        rows = Csr(backend.upload(rows.indptr), backend.upload(rows.indices), rows.n_columns)
        graph = assemble(Views.of(rows, backend, symmetric=not G.is_directed()))
        memo.structures[backend, reverse] = graph
    return graph, memo.names


def of_theirs(G: Any, plan: Plan, backend: Backend) -> Network:
    reverse = plan.reverse and G.is_directed()
    graph, names = _structure(G, backend, reverse)
    if not plan.reads_weights(G):
        return Network(G, graph, names)
    rows = dicts.rows_of(G._pred if reverse else G._adj, names.names.tolist())
    weights, types, given = _weights(G, rows, plan)
    if (is_whole := types <= _WHOLE) and (weights == 1).all():
        return Network(G, graph, names)
    _require_summable(weights, is_whole=bool(types & _WHOLE))
    views = views_of(graph).with_weights(backend.upload(weights), on_device=False)
    graph = assemble(replace(views, symmetric=not G.is_directed()))
    return Network(G, graph, names, is_whole, given)


def of_ours(g: Graph, plan: Plan) -> Network:
    """Nothing is converted. Parallel edges are joined where the graph is held."""
    directed, parallel = g.is_directed(), g.is_multigraph()
    views = views_of(g.T if plan.reverse and directed else g)
    weights = None if plan.weight is None else views.stored.weights
    kind = "i" if weights is None else weights.dtype.kind
    require(kind != "c", "a weight is neither an int nor a float")
    merge: Merge = None if not parallel else "sum" if plan.adds_up else "min"

    def simplified() -> Graph:
        if merge == "sum" and weights is None:
            counted = replace(views.rows(), weights=views.backend.xp.ones(g.n_edges))
            rows = merged(counted, views.backend, summed=True)
        else:
            rows = views.rows(weighted=weights is not None, merge=merge)
        if weights is not None:
            _require_summable(views.rows(weighted=True).weights, kind != "f")
        return assemble(Views.of(rows, views.backend, symmetric=not directed))

    with views.activate():
        graph = views.cached(("simplified", weights is None, merge), simplified)
    names = views.kept.get("objects", lambda: NameIndex(as_objects(items_of(g.names))))
    return Network(g, graph, names, is_whole=kind != "f")
