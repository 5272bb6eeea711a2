"""Edge lists as delimited text: CSV, TSV, SNAP, KONECT and Datalog facts."""

import re
from functools import partial

from ...._base.messages import Option
from ...content import File
from ...options import Options
from ...tables.table import Table
from .. import lists
from . import ambiguities, shapes
from .body import Body
from .declarations import as_declared
from .layout import Layout, find_layout
from .lines import DELIMITERS

# The first line that is no comment ends as those of NetworkX's `write_edgelist` do.
_WITH_DICTIONARY = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[^\n\"#]*[\s,;|]\{(?:'.*)?\}[ \t]*(?:\n|\Z)")
_SPLIT_NAME = re.compile(r"^[^\s#]+ \S+ \S.* \{\}$", re.MULTILINE)


def parse(file: File, options: Options) -> Table:
    return read(file.text, options, has_header=False if file.ending == ".facts" else None)


def read(text: str, options: Options, has_header: bool | None = None) -> Table:
    if _WITH_DICTIONARY.match(text):
        if "{'" in text or _SPLIT_NAME.search(text):
            return lists.with_dictionaries(text, options)
        text, has_header = re.sub(r"[ \t,;|]\{\}[ \t]*(?=\n|\Z)", "", text), False
    layout = find_layout(text, options, has_header)
    shapes.refuse_punctuation(layout, options)
    shapes.refuse_ragged(layout, options)
    if len(layout.edges) > 1 and all(row.width == 1 for row in layout.edges):
        cause = f"line {layout.edges[0].line} has no target, nor do the next; "
        remedy = "write both ends of each edge, or pass what stands between them as "
        raise ValueError(cause + remedy + Option("delimiter"))
    table = Table(None, [], 0, str)
    if layout.edges or layout.header:
        body = Body(layout, options)
        table = Table(body.names, body.columns, body.size, body.place)
    table.description = _describe(layout, options)
    table.checks.append(partial(ambiguities.settle, layout, options))
    listed, table = table, as_declared(layout, table, options)
    if not listed.size and not layout.header:
        raise ValueError("it holds no edges; write a line for each, with its two ends")
    shapes.refuse_counts(layout, listed, options)
    return table


def _describe(layout: Layout, options: Options) -> dict[str, str]:
    header = layout.header.line if layout.header else 0
    skipped = sorted({*layout.comments, *(row.line for row in layout.titles)} - {header})
    more = f" and {len(skipped) - 8:,} more" if len(skipped) > 8 else ""
    return {
        "delimiter": DELIMITERS.get(layout.delimiter, repr(options.delimiter)),
        "header": f"line {header}" if header else "none",
        "skipped lines": ", ".join(map(str, skipped[:8])) + more or "none",
    }
