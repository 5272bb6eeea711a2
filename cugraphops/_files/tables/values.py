"""From a table's other columns to weights, kinds, their indices and call sites."""

import re
import warnings

import numpy as np
import pandas as pd

from ..._base.messages import Option, advice
from ..._base.records import INT32_MAX
from ..._model.kinds import MAX_KINDS
from ..options import Options
from .labels import distinct, distinct_values
from .table import Column, Table

_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_WEIGHT_REMEDY = advice(
    "write a number such as 1234.5, give the column another role with kind=, or drop it with "
    "weight=False"
)


def numbers(table: Table, column: Column, blank: str, what: str, remedy: str) -> np.ndarray:
    """The cells as integers or floats. An empty one reads as `blank`."""
    if (cells := column.read(False)).dtype.kind != "O":
        return cells
    text, codes = distinct(cells)
    text = [cell or blank for cell in text]
    may_be_thousands = all(_MAYBE_THOUSANDS.fullmatch(cell) for cell in text if "," in cell)
    decimal_comma = not may_be_thousands and not any("." in cell for cell in text)
    values, unread = np.empty(len(text)), []
    for code, cell in enumerate(text):
        try:
            values[code] = float(cell.replace(",", ".") if decimal_comma else cell)
        except ValueError:
            unread.append(code)
    if unread:
        # A cell such as `1.200,5` is what makes the decimal commas fail, so it is the one to name.
        code = min(unread, key=lambda code: "." not in text[code])
        fault = f"the {what} {text[code]!r}" if text[code] else f"no {what}"
        table.refuse(codes == code, f"has {fault}; " + remedy)
    if all(re.fullmatch(r"[-+]?[0-9]{1,18}", cell) for cell in text):
        values = np.array(list(map(int, text)), np.int64)
    return values[codes]


def _is_empty(column: Column) -> bool:
    return column.holds == "nothing" and not any(distinct(column.labels)[0])


def _kinds(table: Table, column: Column, options: Options) -> tuple[list[str], np.ndarray]:
    """The kinds' names, and each edge's position among them."""
    text, codes = distinct_values(column.labels, strict=not options.takes_cells_as_they_are)
    if len(text) > MAX_KINDS:
        cause = f"its column of kinds has {len(text):,} names, such as {text[0]!r}"
        remedy = advice("pick another with kind=, or read none with kind=False")
        raise ValueError(f"{cause}, and a graph takes {MAX_KINDS:,}; " + remedy)
    if "" in text:
        fault = advice("has no kind; fill it in, or read none with kind=False")
        table.refuse(codes == text.index(""), fault)
    return text, codes.astype(np.uint16)


def _warn_of_unmatched(
    column: Column, sites: np.ndarray, names: list[str], kinds: np.ndarray
) -> None:
    """Such a graph may be meant, but more often a slip would hide flows."""
    if not (is_lone := (sites != 0) & ~np.isin(sites, -sites)).any():
        return
    if (is_lone == (sites != 0)).all():
        cause = "no call has the site of any return; give both the same label, "
        remedy = advice("or for +k and -k, leave out call_kind= and return_kind=")
        return warnings.warn(cause + remedy, stacklevel=2)
    codes = distinct(column.labels)[1]
    if (others := kinds[(sites == 0) & np.isin(codes, codes[is_lone])]).size:
        cause = f"the kind {names[others[0]]!r} has the sites of unmatched calls or returns"
        remedy = advice("; if it is such too, add it to call_kind= or return_kind=")
        warnings.warn(cause + remedy, stacklevel=2)


def _call_sites(
    table: Table, column: Column, names: list[str], kinds: np.ndarray, options: Options
) -> np.ndarray:
    """+k on the calls and -k on the returns that share the file's k-th label."""
    signs = np.zeros(len(names), np.int32)
    for option, sign in (("call_kind", 1), ("return_kind", -1)):
        for name in options.kinds_of(option):
            if name not in names:
                fault = f"a kind that no edge has; use one of {sorted(names)}"
                raise ValueError(Option(option) + f" is {name!r}, {fault}")
            signs[names.index(name)] = sign
    signs = signs[kinds]
    matched = signs != 0
    strict = not options.takes_cells_as_they_are
    labels, codes = distinct_values(column.labels[matched], strict=strict)
    sites = np.zeros(signs.size, np.int64)
    sites[matched] = pd.factorize(codes)[0] + 1
    if "" in labels:
        matched[matched] = codes == labels.index("")
        remedy = advice("fill it in, or pick another with call_site=")
        table.refuse(matched, "is a call or return with no call site; " + remedy)
    _warn_of_unmatched(column, sites * signs, names, kinds)
    return sites * signs


def _integers(
    table: Table, column: Column, lowest: int, what: str, remark: str
) -> tuple[np.ndarray, np.ndarray]:
    """The numbers, and whether each cell is empty, which reads as 0."""
    labels, codes = distinct_values(column.labels, strict=False)
    values = np.zeros(len(labels), np.int64)
    for code, label in enumerate(labels):
        number = re.fullmatch(r"([-+]?[0-9]{1,10})(?:\.0+)?", label or "0")
        if not number or not lowest <= int(number[1]) <= INT32_MAX:
            table.refuse(codes == code, f"has the {what} {label!r}" + remark)
        values[code] = int(number[1])
    return values[codes], np.array([not label for label in labels], np.bool_)[codes]


def _kind_indices(
    table: Table, column: Column, names: list[str], kinds: np.ndarray | None
) -> np.ndarray:
    """Only a kind with no indices may leave them out, or its blanks would match the index 0."""
    remedy = advice("write an integer from 0, or pick another with kind_index=")
    indices, is_blank = _integers(table, column, 0, "kind index", "; " + remedy)
    if kinds is not None and is_blank.any():
        is_indexed = np.array([name.endswith("_i") for name in names])
        is_indexed[kinds[~is_blank]] = True
        if (lacking := is_blank & is_indexed[kinds]).any():
            cause = f"has no kind index, which the kind {names[kinds[lacking.argmax()]]!r} takes; "
            table.refuse(lacking, cause + remedy)
    return indices


def _signed_sites(table: Table, column: Column) -> np.ndarray:
    """Call sites that the file gives as `Graph` takes them."""
    remedy = advice("name the kinds of calls and returns with call_kind= and return_kind=")
    sites, _ = _integers(table, column, -INT32_MAX, "call site", ", no signed number; " + remedy)
    if not (sites < 0).any():
        raise ValueError("no call site is negative, as that of a return would be; " + remedy)
    return sites


def edge_values(table: Table, options: Options) -> tuple[dict[str, np.ndarray], list[str]]:
    """The values as `Graph.from_edges` names them, and the kinds' names.

    The table's columns are named by their roles.
    """
    columns = dict(zip(table.names or [], table.columns, strict=True))
    values: dict[str, np.ndarray] = {}
    names: list[str] = []
    if (column := columns.get("weight")) and (options.weight is not None or not _is_empty(column)):
        blank = "1" if table.has_attributes else ""
        values["weights"] = numbers(table, column, blank, "weight", _WEIGHT_REMEDY)
    asked_for = options.kind is not None or options.call_kind is not None
    if (column := columns.get("kind")) and (asked_for or not _is_empty(column)):
        names, values["kinds"] = _kinds(table, column, options)
    if column := columns.get("kind_index"):
        values["kind_indices"] = _kind_indices(table, column, names, values.get("kinds"))
    if (column := columns.get("call_site")) and options.call_kind is not None:
        values["call_sites"] = _call_sites(table, column, names, values["kinds"], options)
    elif column:
        values["call_sites"] = _signed_sites(table, column)
    return values, names
