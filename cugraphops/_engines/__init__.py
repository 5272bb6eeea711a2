"""Operations on plain records, each beside its NumPy version and its CUDA launcher.

All are imported here, so that `Backend` has every method before anyone subclasses it.
"""

from importlib import import_module
from pkgutil import walk_packages

from .._backends.backend import Backend as Backend

for _module in walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)
