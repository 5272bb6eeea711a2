"""Acting once a module has been imported, without being the one to import it."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class AfterImport:
    """Waits among the finders, and calls `then` with each wanted module once that has run."""

    def __init__(self, wants: Callable[[str], bool], then: Callable[[ModuleType], None]) -> None:
        self._wants, self._then = wants, then
        self.under_way: set[str] = set()  # The wanted modules that have run only in part.

    def switch(self, on: bool) -> None:
        sys.meta_path[:] = [self] * on + [finder for finder in sys.meta_path if finder is not self]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not self._wants(name) or self not in (finders := sys.meta_path):
            return None
        later = finders[finders.index(self) + 1 :]
        specs = (each.find_spec(name, path, target) for each in later if hasattr(each, "find_spec"))
        spec: Any = next(filter(None, specs), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def exec_module(module: ModuleType) -> None:
                if module.__name__ != name:  # An archive's modules share their loader.
                    execute(module)
                    return
                self.under_way.add(name)
                try:
                    execute(module)
                finally:
                    self.under_way.discard(name)
                if self in sys.meta_path:
                    self._then(module)

            spec.loader.exec_module = exec_module
        return spec
