"""The object that NetworkX's dispatcher talks to. NumPy loads with the first call that is ours."""

import sys
from functools import cache, partial
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from .info import HOMES, NAME

# These tests compare with the very partition that NetworkX finds from one seed.
_PINNED = ["karate_club_partition", "undirected_selfloops", "directed_partition"]
_PINNED += ["none_weight_param", "multigraph", "petersen"]


@cache
def calls() -> Any:
    import_module("cugraphops._engines.operations")  # The one door, as in the package's own file.
    return import_module(".calls", __package__)


def _answer(name: str, /, *args: Any, **kwargs: Any) -> Any:
    return calls().answer(name, args, kwargs)


def _from_networkx(G: Any, **wanted: Any) -> Any:
    """The graph itself, which each call reads for what it needs.

    NetworkX would cache the result, and warn on reusing it that its weights may be stale. It holds
    the dict for that already, so taking the dict away leaves nothing cached.
    """
    (getattr(G, "__networkx_cache__", None) or {}).get("backends", {}).pop(NAME, None)
    return G


def _to_networkx(value: Any, *, name: str | None = None) -> Any:
    is_ours = getattr(value, "__networkx_backend__", None) == NAME
    return value.to_networkx() if is_ours else value


def _on_start_tests(items: list[Any]) -> None:
    differs = sys.modules["pytest"].mark.xfail(reason="our communities are not NetworkX's")
    for item in items:
        if item.path.name == "test_louvain.py" and item.name.removeprefix("test_") in _PINNED:
            item.add_marker(differs)


backend = SimpleNamespace(
    can_run=lambda name, args, kwargs: calls().why_cannot(name, args, kwargs) or True,
    should_run=lambda name, args, kwargs: calls().why_should_not(name, args, kwargs) or True,
    convert_from_nx=_from_networkx,
    convert_to_nx=_to_networkx,
    on_start_tests=_on_start_tests,
    **{name: partial(_answer, name) for name in HOMES},
)
