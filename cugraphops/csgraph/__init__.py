"""Every name of `scipy.sparse.csgraph`, with paths, components and trees on the GPU.

The functions defined here take a `Graph` or a CuPy matrix too. The rest are SciPy's, and take a
`Graph` as its `to_scipy()`.
"""

# ruff: noqa: F401
import typing as _typing

from scipy.sparse import csgraph as _scipy

from ._components import connected_components
from ._others import scipys as _scipys
from ._paths import bellman_ford, dijkstra, floyd_warshall, johnson, shortest_path
from ._trees import breadth_first_order, breadth_first_tree, minimum_spanning_tree
from ._yen import yen

__all__ = list(_scipy.__all__)
_OURS = [globals()[name] for name in __all__ if name in globals()]  # Those imported above.
globals().update({name: _scipys(name) for name in __all__ if name not in globals()})

if _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _typing.Any: ...
