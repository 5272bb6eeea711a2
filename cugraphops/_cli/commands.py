"""What each command works out."""

import platform
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from importlib import metadata
from typing import Any

import numpy as np

import cugraphops as cgo

from .._backends.cuda import discovery
from .._files import read_described
from . import names
from .arguments import READING_FLAGS, Options
from .formats import Report
from .terminal import stage

_PATHS_AT_A_TIME = 1 << 14
_PACKAGES = ("cugraphops", "numpy", "scipy", "pandas", "pyarrow")
_CUPY_PACKAGES = ("cupy", "cupy-cuda12x", "cupy-cuda13x")


def _read(options: Options) -> tuple[cgo.Graph, dict[str, str]]:
    with stage(f"Reading {options.file}"):
        return read_described(options.file, **{key: vars(options)[key] for key in READING_FLAGS})


def _rules(options: Options, graph: cgo.Graph) -> dict[str, Any]:
    return {
        "allow": options.allow and names.kinds(options.allow, graph),
        "barriers": options.barriers and names.nodes(options.barriers, "--barriers", graph),
    }


def _reach(options: Options) -> Report:
    graph, _ = _read(options)
    sources = names.nodes(options.sources, "--sources", graph)
    sinks = names.nodes(options.sinks, "--sinks", graph)
    rules = _rules(options, graph) | {"match_calls": options.match_calls}
    # A bar advances once a batch, so a single batch gets the clock.
    bar = sys.stderr.isatty() and len(sources) > graph._backend.batch_sources
    with nullcontext() if bar else stage("Searching"):
        found = cgo.reachability(
            graph, sources, sinks, max_depth=options.max_depth, progress=bar, **rules
        )
    ids = graph.names
    columns = {"source": ids[found.source], "sink": ids[found.sink], "depth": found.depth}
    if not options.paths and options.format != "dot":
        return Report(columns)
    return Report(columns, _paths(graph, found, rules))


def _paths(graph: cgo.Graph, found: cgo.Findings, rules: dict[str, Any]) -> Iterator[list[Any]]:
    """Traced as they are printed, so that millions need neither the memory nor the wait."""
    for done in range(0, len(found), _PATHS_AT_A_TIME):
        some = slice(done, done + _PATHS_AT_A_TIME)
        with stage(f"Tracing paths, {done:,} of {len(found):,} done"):
            paths = cgo.witness_paths(graph, found.source[some], found.sink[some], **rules)
        yield from (graph.names[path].tolist() for path in paths)


def _bfs(options: Options) -> Report:
    graph, _ = _read(options)
    sources, rules = names.nodes(options.sources, "--sources", graph), _rules(options, graph)
    with stage("Searching"):
        depth = cgo.bfs(graph, sources, max_depth=options.max_depth, **rules)
    reached = depth >= 0
    return Report({"node": graph.names[reached], "depth": depth[reached]})


def _components(options: Options) -> Report:
    graph, _ = _read(options)
    with stage("Finding components"):
        connection = "strong" if options.strong else "weak"
        _, labels = cgo.csgraph.connected_components(graph, connection=connection)
    # SciPy and the GPU number strong components differently.
    _, smallest_members = np.unique(labels, return_index=True)
    ranks = smallest_members.argsort().argsort()
    return Report({"node": graph.names, "component": ranks[labels]})


ANALYSES = {"reach": _reach, "bfs": _bfs, "components": _components}


def _version(*packages: str) -> str:
    found = (each.version for name in packages for each in metadata.distributions(name=name))
    return next(found, "not installed")


def _gpu() -> str:
    try:
        with cgo.use_backend("cuda"):
            card = cgo.device_info()
    except cgo.BackendUnavailableError as error:
        return f"none: {error if discovery.has_gpu() else 'no NVIDIA GPU or driver was found'}"
    assert card is not None
    major, minor = card.compute_capability
    memory = f"{card.free_memory / 2**30:.1f} of {card.total_memory / 2**30:.1f} GiB free"
    return f"{card.name}, compute capability {major}.{minor}, {memory}"


def info(options: Options) -> dict[str, str]:
    facts = {name: _version(name) for name in _PACKAGES} | {
        "cupy": _version(*_CUPY_PACKAGES),
        "python": platform.python_version(),
        "backends": ", ".join(cgo.available_backends()),
        "gpu": _gpu(),
    }
    if options.file is None:
        return facts
    graph, description = _read(options)
    return facts | {
        "file": options.file,
        **description,
        "nodes": f"{graph.n_nodes:,}",
        "edges": f"{graph.n_edges:,}",
        "kinds": ", ".join(graph.kind_names) or "none",
        "backend": graph.backend,
    }
