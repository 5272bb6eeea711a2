"""Answering a call on a backend or in SciPy, with results where the input was."""

from collections.abc import Callable
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any

from scipy import sparse

from .._auto import choice
from .._backends.backend import Backend
from .._backends.dispatch import select
from .._base.records import Csr
from ._costs import FAR, Work, estimate
from ._input import Input

#: SciPy's own functions, which `accelerate` goes on to replace in SciPy's module.
original = SimpleNamespace(**vars(sparse.csgraph))


def from_scipy(result: Any, graph: Input) -> Any:
    if not graph.on_device or isinstance(result, int):
        return result
    if isinstance(result, tuple):
        return tuple(from_scipy(part, graph) for part in result)
    if sparse.issparse(result):
        rows = Csr(result.indptr, result.indices, graph.n, result.data)
        return graph.deliver_matrix(rows, select("numpy"))
    return graph.deliver(result, select("numpy"))


def answer(
    function: str,
    graph: Input,
    work: Work,
    on_backend: Callable[[Backend], Any],
    in_scipy: Callable[[], Any],
) -> Any:
    n, m, held = graph.n, graph.n_entries, graph.held

    def if_it_fits(backend: Backend) -> Any:
        needed = work.task.bytes_per_node * n + (0 if held else 4 * n + 4 * m)
        what = f"work on {n:,} nodes and {m:,} edges"
        with held.activate() if held else nullcontext():
            backend.require(needed, what, "free some, or use backend 'numpy'")
            return on_backend(backend)

    holder = held.backend if held else select(None) if graph.on_device else None
    if held and not (held.is_automatic and held.backend.on_gpu):
        gain = choice.Estimate(0)
    else:
        gain = estimate(work, n, m, graph.far_share() if n > 4 * FAR else 0)
    return choice.answer(function, gain, holder, if_it_fits, lambda: from_scipy(in_scipy(), graph))
