"""Finding which sources of a product reach which sinks, with its calls and returns matched."""

from collections.abc import Callable
from contextlib import suppress

from ..._arrays.interop import to_host
from ..._arrays.reductions import any_set
from ..._backends.backend import Backend, Operation
from ..._backends.cuda import Cuda
from . import bit_table, worklist
from .product import Product
from .sink_words import SinkWords, Unsuited
from .solution import Solution


@Operation
def tabulate(backend: Backend, given: Product, advance: Callable[[int], object]) -> Solution:
    """The pairs of a language. `given` may be on the host. `advance` moves a progress bar."""
    return worklist.solve(given, advance)


@tabulate.on(Cuda)
def _(gpu: Cuda, given: Product, advance: Callable[[int], object]) -> Solution:
    if not given.starts.size:
        return SinkWords(gpu, given, 0)
    solve = bit_table.with_calls if any_set(given.arcs.sites > 0) else bit_table.without_calls
    with suppress(Unsuited):
        return solve(gpu, given, gpu.free_bytes() // 2, advance)
    # The host's rows are sparse, are shared along cycles, and are swept in topological order.
    return worklist.solve(given.mapped(to_host), advance)
