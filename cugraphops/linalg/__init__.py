"""Every name of `scipy.sparse.linalg`, with ten of its iterative methods whole on the GPU.

The functions defined here also take CuPy's matrices and vectors. The rest are SciPy's own.
"""

# ruff: noqa: F401
import typing as _typing

from scipy.sparse import linalg as _scipy

from ._bicgstab import bicgstab
from ._cg import cg
from ._eigsh import eigsh
from ._expm_multiply import expm_multiply
from ._gmres import gmres
from ._lobpcg import lobpcg
from ._lsmr import lsmr
from ._lsqr import lsqr
from ._minres import minres
from ._svds import svds

__all__ = list(_scipy.__all__)
_OURS = [globals()[name] for name in __all__ if name in globals()]  # Those imported above.
globals().update({name: getattr(_scipy, name) for name in __all__ if name not in globals()})

if _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _typing.Any: ...
