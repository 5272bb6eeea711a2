"""Graph traversal, bitset dataflow and sparse operators on the GPU, with a NumPy fallback."""

import re as _re
from importlib import import_module as _import_module
from pkgutil import get_data as _get_data

__version__ = "0.2.0"

# The stub lists the exports. Each loads on first use, so that importing the package is free.
_STUB = (_get_data(__name__, "__init__.pyi") or b"").decode()
_HOMES = {name: home for home, name in _re.findall(r"(?m)^from (\.\S*) import (\w+) as", _STUB)}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # Threads queue here. Entering the same packages by different doors could deadlock them.
    _import_module("._engines.operations", __name__)
    if _HOMES[name] == ".":
        return _import_module(f".{name}", __name__)
    export = globals()[name] = getattr(_import_module(_HOMES[name], __name__), name)
    export.__module__ = __name__  # Pickles name it by this path, which is the lasting one.
    return export


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
