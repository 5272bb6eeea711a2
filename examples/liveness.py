"""Which variables are live at each point of a function: a gen/kill analysis on `g.T`.

FOLDER holds what `rustc -Znll-facts` writes: cfg_edge.facts, with rows (point, next point), and
var_used_at.facts and var_defined_at.facts, with rows (variable, point). Each may be compressed.
Without it, the loop in this file is analysed. Reading a folder needs the extra `files`.
"""

import argparse
from pathlib import Path

import numpy as np

import cugraphops as cgo

Pairs = list[tuple[str, str]]

# 1  total = 0
# 2  i = n
# 3  while i:
# 4      square = i * i
# 5      total += i
# 6      i -= 1
# 7  return total
LOOP = {
    "cfg_edge": "1,2 2,3 3,4 4,5 5,6 6,3 3,7",
    "var_used_at": "n,2 i,3 i,4 total,5 i,5 i,6 total,7",
    "var_defined_at": "total,1 i,2 square,4 total,5 i,6",
}
SHOWN = 10


def relation(folder: Path | None, name: str) -> Pairs:
    if folder is None:
        return [(a, b) for a, b in (pair.split(",") for pair in LOOP[name].split())]
    file = min(folder.glob(f"{name}.facts*"), default=folder / f"{name}.facts")
    graph = cgo.read_graph(file, header=False)
    firsts, seconds = (map(str, graph.names[ends]) for ends in graph.to_scipy().nonzero())
    return list(zip(firsts, seconds, strict=True))


def report(flow: Pairs, uses: Pairs, definitions: Pairs) -> None:
    points = sorted({p for edge in flow for p in edge} | {p for _, p in uses + definitions})
    variables = sorted({variable for variable, _ in uses + definitions})
    graph = cgo.Graph.from_edges([a for a, _ in flow], [b for _, b in flow], names=points)
    lane = {variable: i for i, variable in enumerate(variables)}

    def bits(facts: Pairs) -> cgo.BitTensor:
        indices = graph.lookup([point for _, point in facts]), [lane[v] for v, _ in facts]
        return cgo.BitTensor.from_indices((len(points), max(len(variables), 1)), indices)

    used, defined = bits(uses), bits(definitions)
    # A use makes its variable live at every earlier point, back as far as a definition.
    live_out = cgo.flow_closure(graph.T, cgo.flow_step(graph.T, used), kill=defined)

    print(f"{len(points):,} points and {len(variables):,} variables on the {graph.backend} backend")
    print(f"Live on leaving a point: {live_out.count():,}. The most crowded points:")
    for point in np.argsort(-live_out.count(axis=1), kind="stable")[:SHOWN]:
        live = [variables[i] for i in np.flatnonzero(live_out[[point]])]
        print(f"  {points[point]!r}: {len(live)}, {live[:SHOWN]}{' ...' * (len(live) > SHOWN)}")
    where, which = (defined & ~live_out).nonzero()
    print(f"Definitions that are never used: {len(where):,}")
    for point, variable in zip(where[:SHOWN], which[:SHOWN], strict=True):
        print(f"  {variables[variable]!r} at {points[point]!r}")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, metavar="FOLDER")
    folder = parser.parse_args(arguments).folder
    try:
        facts = [relation(folder, name) for name in ("cfg_edge", "var_used_at", "var_defined_at")]
    except (OSError, ValueError, ImportError) as error:
        parser.error(str(error))
    report(*facts)


if __name__ == "__main__":
    main()
