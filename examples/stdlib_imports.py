"""Which modules of the Python standard library can end up importing subprocess or socket?

Builds the import graph of this Python's standard library from its source text, without importing
any of it, and searches from every module at once.
"""

import argparse
import ast
import os
import platform
import re
import sysconfig
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import cugraphops as cgo

SINKS = ["subprocess", "socket"]
NOT_LIBRARY = {"test", "tests", "idle_test", "__pycache__"}


def find_modules(root: Path) -> dict[str, Path]:
    """Map each dotted module name under `root` to its source file."""
    modules = {}
    for folder, subfolders, files in os.walk(root):
        # A folder such as site-packages, whose name is no identifier, cannot be a package.
        subfolders[:] = [f for f in subfolders if f.isidentifier() and f not in NOT_LIBRARY]
        package = Path(folder).relative_to(root).parts
        for file in map(Path, files):
            if file.suffix == ".py" and file.stem.isidentifier():
                parts = package if file.stem == "__init__" else (*package, file.stem)
                modules[".".join(parts)] = Path(folder, file)
    return dict(sorted(modules.items()))


def import_statements(
    node: ast.AST, kind: str = "module"
) -> Iterator[tuple[ast.Import | ast.ImportFrom, str]]:
    """Yield each import under `node`, with "function" if it runs only when one is called."""
    for field in ("body", "orelse", "handlers", "finalbody", "cases"):
        for child in getattr(node, field, ()):
            if isinstance(child, ast.Import | ast.ImportFrom):
                yield child, kind
            elif isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
                yield from import_statements(child, "function")
            else:
                yield from import_statements(child, kind)


def imported_names(statement: ast.Import | ast.ImportFrom, package: list[str]) -> Iterator[str]:
    """Yield each dotted name that may be a module loaded by `statement`, found in `package`."""
    prefix: list[str] = []
    if isinstance(statement, ast.ImportFrom):
        if statement.level:
            prefix += package[: len(package) + 1 - statement.level]
        if statement.module:
            prefix += statement.module.split(".")
    for alias in statement.names:
        parts = prefix + alias.name.split(".")
        # Importing a.b.c loads a and a.b first.
        yield from (".".join(parts[: end + 1]) for end in range(len(parts)))


def import_graph(root: Path) -> cgo.Graph:
    """One node per source module; an edge of kind "module" or "function" per import."""
    modules = find_modules(root)
    edges = set()
    for name, file in modules.items():
        source = file.read_bytes()
        if not re.search(rb"\bimport\b", source):
            continue
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, file)
        package = name.split(".") if file.stem == "__init__" else name.split(".")[:-1]
        for statement, kind in import_statements(tree):
            for target in imported_names(statement, package):
                if target in modules and target != name:
                    edges.add((name, target, kind))
    importers, imported, kinds = zip(*sorted(edges), strict=True)
    return cgo.Graph.from_edges(importers, imported, kinds=kinds, names=list(modules))


def chain(graph: cgo.Graph, start: int, sink: int, allow: str | None) -> str:
    """A shortest chain of imports from `start` to `sink`."""
    _, towards_sink = cgo.bfs(graph.T, sink, allow=allow, return_predecessors=True)
    nodes = [start]
    while nodes[-1] != sink:
        nodes.append(towards_sink[nodes[-1]])
    return " > ".join(graph.names[nodes])


def report(graph: cgo.Graph, title: str, allow: str | None, list_all: bool) -> None:
    sinks = graph.lookup(SINKS)
    found = cgo.reachability(graph, np.arange(graph.n_nodes), sinks, allow=allow)
    print(f"\n{title}")
    for name, sink in zip(SINKS, sinks, strict=True):
        sources, depths = found.source[found.sink == sink], found.depth[found.sink == sink]
        print(f"  {len(sources)} modules reach {name}")
        if len(sources) == 0:
            continue
        levels = enumerate(np.bincount(depths)[1:], start=1)
        print("    by depth:", ", ".join(f"{count} at {depth}" for depth, count in levels))
        print("    deepest: ", chain(graph, sources[depths.argmax()], sink, allow))
        if list_all:
            for depth, module in sorted(zip(depths, graph.names[sources], strict=True)):
                print(f"    {depth:4}  {module}")


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="list every module found, by depth")
    arguments = parser.parse_args(argv)

    graph = import_graph(Path(sysconfig.get_path("stdlib")))
    print(
        f"Python {platform.python_version()} standard library: {graph.n_nodes} modules, "
        f"{graph.n_edges} imports, searched on the {graph.backend} backend"
    )
    report(graph, "Counting every import:", None, arguments.all)
    report(graph, "Counting only imports outside functions:", "module", arguments.all)
    if not arguments.all:
        print("\nRun with --all to list the modules.")


if __name__ == "__main__":
    main()
