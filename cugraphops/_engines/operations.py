"""`Backend` with the operations of every engine, as its subclasses need it."""

from importlib import import_module
from pkgutil import walk_packages
from typing import TYPE_CHECKING, Any

from .._backends.backend import Backend as _Runtime
from . import __path__ as _folders

for _module in walk_packages(_folders, f"{__package__}."):
    import_module(_module.name)

if TYPE_CHECKING:  # Which cannot see the methods that operations add.

    class Backend(_Runtime, Any): ...

else:
    Backend = _Runtime
