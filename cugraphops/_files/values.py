"""From a table's other columns to a graph with weights, kinds and call sites."""

import re
from typing import Any

import numpy as np
import pandas as pd

from .._graph import Graph
from .._kinds import MAX_KINDS
from .._records import INT32_MAX
from .ends import Ends
from .options import ENDS, Description, Options
from .table import Table

_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def _weights(table: Table, options: Options) -> np.ndarray | None:
    if table.cells["weight"].dtype != object:
        return table.cells["weight"]
    text, codes = table.distinct("weight")
    if not any(text) and options.weight is None:
        return None
    with_comma = [cell for cell in text if "," in cell]
    decimal_comma = not any("." in cell for cell in text) and not all(
        map(_MAYBE_THOUSANDS.fullmatch, with_comma)
    )
    values, unread = np.empty(len(text)), []
    for code, cell in enumerate(text):
        try:
            values[code] = float(cell.replace(",", ".") if decimal_comma else cell)
        except ValueError:
            unread.append(code)
    if unread:
        # A cell such as `1.200,5` is what makes the decimal commas fail, so it is the one to name.
        code = min(unread, key=lambda code: "." not in text[code])
        table.refuse(
            codes == code,
            f"has {f'the weight {text[code]!r}' if text[code] else 'no weight'}; write a number "
            "such as 1234.5, give the column another role with kind=, or drop it with weight=False",
        )
    if all(re.fullmatch(r"[-+]?[0-9]{1,18}", cell) for cell in text):
        values = np.array(list(map(int, text)), np.int64)
    return values[codes]


def _kinds(table: Table, options: Options) -> tuple[list[str], np.ndarray] | None:
    """The kinds' sorted names, and each edge's position among them."""
    text, codes = table.distinct("kind")
    asked_for = options.kind is not None or options.call_kind is not None
    if not asked_for and not any(text):
        return None
    if len(text) > MAX_KINDS:
        raise ValueError(
            f"its column of kinds has {len(text):,} names, such as {text[0]!r}, and a graph takes "
            f"{MAX_KINDS}; pick another with kind=, or read none with kind=False"
        )
    if "" in text:
        table.refuse(
            codes == text.index(""), "has no kind; fill it in, or read none with kind=False"
        )
    names = sorted(text)
    return names, np.array([names.index(name) for name in text], np.uint32)[codes]


def _call_sites(table: Table, names: list[str], kinds: np.ndarray, options: Options) -> np.ndarray:
    """+k on the calls and -k on the returns that share the file's k-th label."""
    signs = np.zeros(len(names), np.int32)
    for option, sign in (("call_kind", 1), ("return_kind", -1)):
        if (name := getattr(options, option)) not in names:
            raise ValueError(f"{option}= is {name!r}, a kind that no edge has; use one of {names}")
        signs[names.index(name)] = sign
    signs = signs[kinds]
    labels, codes = table.distinct("call_site")
    if "" in labels and (lacking := (codes == labels.index("")) & (signs != 0)).any():
        table.refuse(
            lacking,
            "is a call or return with no call site; fill it in, or pick another with call_site=",
        )
    sites = np.zeros(codes.size, np.int64)
    sites[signs != 0] = pd.factorize(codes[signs != 0])[0] + 1
    return sites * signs


def _signed_sites(table: Table) -> np.ndarray:
    """Call sites that the file gives as `Graph` takes them."""
    labels, codes = table.distinct("call_site")
    remedy = "name the kinds of calls and returns with call_kind= and return_kind="
    for code, label in enumerate(labels):
        if label and not (
            re.fullmatch(r"[-+]?[0-9]{1,10}", label) and abs(int(label)) <= INT32_MAX
        ):
            table.refuse(codes == code, f"has the call site {label!r}, no signed number; {remedy}")
    sites = np.array([int(label or 0) for label in labels], np.int64)
    if not (sites < 0).any():
        raise ValueError(f"no call site is negative, as that of a return would be; {remedy}")
    return sites[codes]


def build_graph(
    table: Table, ends: Ends, options: Options, undirected_by: str | None
) -> tuple[Graph, set[str], Description]:
    """The graph, the roles that went into it, and its direction and ids in words."""
    weights = _weights(table, options) if "weight" in table.cells else None
    kinds = _kinds(table, options) if "kind" in table.cells else None
    sites = None
    if kinds is not None and options.call_kind is not None:
        sites = _call_sites(table, *kinds, options)
    elif options.call_site is not None:
        sites = _signed_sites(table)
    directed, direction = options.direction(undirected_by)
    graph = Graph.from_edges(
        ends.tails,
        ends.heads,
        weights=weights,
        kinds=None if kinds is None else np.uint32(1) << kinds[1],
        call_sites=sites,
        names=None if np.array_equal(ends.ids, np.arange(ends.ids.size)) else ends.ids,
        directed=directed,
        backend=options.backend,
    )
    if kinds is not None:
        graph._kind_names = tuple(kinds[0])  # Passing a name per edge would take far longer.
    values: dict[str, Any] = {"weight": weights, "kind": kinds, "call_site": sites}
    used = {*ENDS, *(role for role, value in values.items() if value is not None)}
    ids = "text" if ends.ids.size and isinstance(ends.ids[0], str) else "integers"
    return graph, used, {"direction": direction, "ids": ids}
