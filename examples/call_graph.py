"""Which entry points of a Python package can end up starting a process or running text as code?

Builds the package's call graph from its source text, without importing it, and writes the paths as
SARIF, from the nearest entry point of each call. Those are `__main__.py` and the public functions
and methods. The default package is the standard library's `venv`.

The graph is rough. A method is taken to be any of the package's methods of that name. Functions
that are passed around, inherited constructors and `import *` are not followed.
"""

import argparse
import ast
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cugraphops as cgo

PROCESSES = [f"subprocess.{name}" for name in ("run", "call", "check_*", "Popen", "get*output")]
PROCESSES += ["os.system", "os.popen", "os.exec*", "os.*spawn*", "asyncio.create_subprocess_*"]
DANGERS = {
    "process": ("starts a process", PROCESSES),
    "code": ("runs text as code", ["eval", "exec"]),
}
Function = ast.FunctionDef | ast.AsyncFunctionDef


def imported(tree: ast.Module, package: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each name that an import binds, and the dotted name that it stands for."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.asname or alias.name, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            home = package[: len(package) + 1 - node.level] if node.level else []
            home += [node.module] if node.module else []
            yield from ((a.asname or a.name, ".".join([*home, a.name])) for a in node.names)


class CallGraph:
    """A node for each function and each call. A module's own statements are a function too."""

    def __init__(self, folder: Path) -> None:
        self.nodes: list[dict] = []
        self.edges: list[tuple[int, int]] = []
        self.functions: dict[str, list[int]] = defaultdict(list)  # A method is also under `.name`.
        self.aliases: dict[str, str] = {}
        self.calls: list[tuple[int, str, str]] = []  # Each with its module and what it calls.
        for file in sorted(folder.rglob("*.py")):
            *package, stem = folder.resolve().name, *file.relative_to(folder).with_suffix("").parts
            self.file, self.module = file, ".".join([*package, stem]).removesuffix(".__init__")
            tree = ast.parse(file.read_bytes(), file)
            self.aliases |= {f"{self.module}.{name}": to for name, to in imported(tree, package)}
            top = self.add(self.module, self.module, 1, is_entry=stem == "__main__")
            self.visit(tree, top, self.module)
        for call in self.calls:
            self.link(*call)

    def add(self, name: str, function: str, line: int, is_entry: bool = False) -> int:
        node = {"name": name, "function": function, "file": self.file.as_posix(), "line": line}
        self.nodes.append({"id": len(self.nodes), **node, "entry": is_entry, "calls": ""})
        return len(self.nodes) - 1

    def visit(self, parent: ast.AST, caller: int, scope: str) -> None:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.ClassDef):
                self.visit(node, caller, f"{scope}.{node.name}")
            elif isinstance(node, Function):
                name, is_top = f"{scope}.{node.name}", self.nodes[caller]["name"] == self.module
                is_public = is_top and "._" not in name.removeprefix(self.module)
                function = self.add(name, name, node.lineno, is_public)
                self.functions[name.removesuffix(".__init__")].append(function)
                if isinstance(parent, ast.ClassDef):
                    self.functions[f".{node.name}"].append(function)
                elif not is_top:  # An inner function may run whenever the outer one does.
                    self.edges.append((caller, function))
                self.visit(node, function, name)
            else:
                if isinstance(node, ast.Call):
                    callee = ast.unparse(node.func)
                    call = self.add(f"{callee}()", self.nodes[caller]["name"], node.lineno)
                    self.edges.append((caller, call))
                    self.calls.append((call, self.module, callee))
                self.visit(node, caller, scope)

    def link(self, call: int, module: str, written: str) -> None:
        first, dot, rest = written.partition(".")
        callee = self.aliases.get(f"{module}.{first}", first) + dot + rest
        for _ in range(10):  # A package may pass on what it has imported.
            callee = self.aliases.get(callee, callee)
        self.nodes[call]["calls"] = "" if "(" in written else callee.removeprefix("builtins.")
        is_foreign = callee.partition(".")[0] != module.partition(".")[0]
        is_foreign &= f"{module}.{first}" in self.aliases
        method = "." + written.rpartition(".")[2] if dot and not is_foreign else ""
        names = (name for name in (f"{module}.{callee}", callee, method) if name in self.functions)
        self.edges += [(call, function) for function in self.functions.get(next(names, ""), ())]


def scan(folder: Path, baseline: Path | None = None) -> cgo.Scan:
    calls = CallGraph(folder)
    if not any(node["entry"] for node in calls.nodes):
        sys.exit(f"{folder} has no public function and no __main__.py; name a package's folder.")
    tails, heads = ([edge[end] for edge in calls.edges] for end in (0, 1))
    graph = cgo.Graph.from_edges(tails, heads, n_nodes=len(calls.nodes))
    nodes = {column: [node[column] for node in calls.nodes] for column in calls.nodes[0]}
    rules = [
        cgo.Rule(
            name,
            sources_where="entry=True",
            sinks_where=[f"calls={pattern}" for pattern in patterns],
            message=f"{{source}} {effect} through {{sink}}",
        )
        for name, (effect, patterns) in DANGERS.items()
    ]
    # A package need not call every dangerous function.
    return cgo.scan(
        graph, rules, nodes=nodes, baseline=baseline, one_per_sink=True, ignore_missing=True
    )


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(sysconfig.get_path("stdlib"), "venv")
    parser.add_argument("folder", nargs="?", type=Path, default=default, help="the package")
    parser.add_argument("-o", dest="output", type=Path, help="the SARIF file to write")
    parser.add_argument("--baseline", type=Path, help="an earlier one, whose findings are left out")
    options = parser.parse_args(words)
    try:
        if (
            options.baseline
            and options.output
            and options.output.exists()
            and options.output.samefile(options.baseline)
        ):
            parser.error("-o would overwrite the baseline; give another name")
        found = scan(options.folder, options.baseline)
    except (SyntaxError, OSError, ValueError) as error:
        parser.error(str(error))
    if options.output:
        options.output.write_text(found.to_sarif(), "utf-8")
    columns = found.columns()
    for row in zip(*(columns[key] for key in ("sink_file", "sink_line", "message")), strict=True):
        print("{}:{}: {}".format(*(ascii(cell).strip("'") for cell in row)))
    print(f"{len(found)} findings")


if __name__ == "__main__":
    main()
