"""METIS: a line `NODES LINKS [FLAGS [NODE_WEIGHTS]]`, then each node's neighbours on a line."""

import re

import numpy as np

from ..._engines.csr.symmetry import is_symmetric
from ..content import File
from ..edge_list import Direction, EdgeList, Reading, build
from ..options import Options
from ..sizes import require_room
from . import parsing


def _header(line: str) -> tuple[int, int, int, bool]:
    """The nodes, the links, the numbers before a node's neighbours, and whether links weigh."""
    if not (found := re.fullmatch(r"(\d+)\s+(\d+)(?:\s+([01]{1,3})(?:\s+(\d+))?)?\s*", line)):
        raise ValueError(f"{line[:60]!r} is not 'NODES LINKS' or 'NODES LINKS FLAGS'")
    n, links, flags, node_weights = found.groups("")
    sized, weighed, weighted = (flag == "1" for flag in flags.zfill(3))
    return int(n), int(links), sized + weighed * int(node_weights or 1), weighted


def parse(file: File, options: Options) -> Reading:
    options.refuse_columns("a METIS file")
    lines = [line for line in file.text.split("\n") if not line.lstrip().startswith("%")]
    with parsing("METIS", ValueError, OverflowError):
        first, *rows = "\n".join(lines).strip().split("\n")  # An empty line is an isolated node.
        n, links, skipped, weighted = _header(first)
        require_room(n, 2 * links)
        if len(rows) > n:
            raise ValueError(f"it declares {n:,} nodes, and has a line for {len(rows):,}")
        listed = [row.split()[skipped:] for row in rows]
        degrees, odd = np.divmod(np.array(list(map(len, listed)), np.int64), 1 + weighted)
        if odd.any():
            raise ValueError(f"a neighbour of node {odd.argmax() + 1} has no weight")
        words = [word for row in listed for word in row]
        tails = np.repeat(np.arange(len(rows)), degrees)
        heads = np.array(words[:: 1 + weighted], np.int64) - 1
        are_integers = weighted and "".join(words[1::2]).isdecimal()
        dtype = np.int64 if are_integers else np.float64
        values = {"weights": np.array(words[1::2], dtype)} if weighted else {}
        if heads.size and not 0 <= heads.min() <= heads.max() < n:
            raise ValueError(f"it has a neighbour outside the nodes 1 to {n:,}")
        if 2 * links not in (heads.size, heads.size + np.count_nonzero(tails == heads)):
            raise ValueError(f"it declares {links:,} links, and lists {heads.size:,} neighbours")
        if not is_symmetric(tails, heads, list(values.values()), as_often=True):
            raise ValueError("it does not list each link at both of its ends")
    edges = EdgeList(np.arange(1, n + 1), tails, heads, values)
    if options.directed:
        return build(edges, Direction(), options)
    return build(edges.take(tails <= heads), Direction(True, "METIS", parallel=True), options)
