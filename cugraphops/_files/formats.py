"""The table of formats, and the choice among them: by `format=`, else banner, else ending."""

import importlib
import re
from dataclasses import dataclass
from typing import Any

from .._base.errors import import_extra
from .._base.messages import Option, advice
from .content import PARQUET_ENDINGS, File
from .options import Options
from .sizes import require_memory

_HEAD = 1 << 18  # Bytes in which a banner is sought.


@dataclass(frozen=True)
class Format:
    title: str
    parser: str  # A function under `parsers`.
    endings: str = ""
    needs: str = "pandas"  # Of the extra `files`.
    cost: int = 2  # The least memory that parsing takes, for each byte.


def _after(line: str, banner: str) -> str:
    """A banner that may follow empty lines and those of the pattern `line`."""
    return rf"(?:[ \t]*(?:(?:{line}).*)?\n)*[ \t]*(?:{banner})"


def _xml(root: str) -> str:
    return rf"(?s:\s*(?=<[?!]|<{root}\b)(?:.*?)<(?:\w+:)?{root}\b)"


_BOEING_ENDINGS = ".hb .rb .rua .rsa .rza .rra .pua .psa .cua .csa .cha .iua .isa"
FORMATS = {
    "npz": Format(".npz", "arrays.npz", ".npz", needs=""),
    "mat": Format("MATLAB", "arrays.matlab", ".mat", needs=""),
    "parquet": Format("Parquet", "parquet.parse", " ".join(PARQUET_ENDINGS), "pandas pyarrow"),
    "xlsx": Format("Excel", "excel.parse", ".xlsx .xlsm", "pandas openpyxl"),
    "mtx": Format("Matrix Market", "matrix_market.parse", ".mtx", needs=""),
    "hb": Format("Harwell-Boeing", "harwell_boeing.parse", _BOEING_ENDINGS, needs=""),
    "dimacs": Format("DIMACS", "dimacs.parse", ".gr", needs=""),
    "metis": Format("METIS", "metis.parse", ".graph .metis", needs="", cost=12),
    "pajek": Format("Pajek", "pajek.parse", cost=12),
    "graphml": Format("GraphML", "xml.graphml", ".graphml", cost=10),
    "gexf": Format("GEXF", "xml.gexf", ".gexf", cost=10),
    "dot": Format("DOT", "dot.parse", ".dot .gv", "pandas pydot", cost=100),
    "gml": Format("GML", "gml.parse", ".gml", "pandas networkx", cost=12),
    "json": Format("JSON", "json.parse", ".json .jsonl .ndjson", cost=8),
    "tntp": Format("TNTP", "tntp.parse", ".tntp", cost=12),
    "sif": Format("SIF", "lists.sif", ".sif", cost=12),
    "lgl": Format("LGL", "lists.lgl", ".lgl", cost=12),
    "adjlist": Format("adjacency list", "lists.adjacency", ".adjlist", cost=12),
    "edgelist": Format("edge list", "text.parse", ".csv .tsv .txt .facts .edgelist .ncol"),
}
_DOT_GRAPH = r'(?i:(?:strict\s+)?(?:di)?graph)\s*(?:(?:"[^"]*"|\w+)\s*)?\{\s*[^\'}]'
#: A pattern for the start of each format that has one. The first that matches decides.
_BANNERS = {
    "npz": r"(?s:PK\x03\x04.{26}\w+\.npy)",
    "mat": r"MATLAB \d\.\d MAT-file",
    "parquet": r"PAR1\x15",
    "mtx": r"(?:.*\n){0,99}?[ \t]*(?i:%%?MatrixMarket)\b",
    "hb": r".*\n[ \d]+\n(?i:[rcip][ushzr][ae]) [ \d]+\n *\(",
    "dimacs": _after(r"c\b", r"p[ \t]+[a-z]+(?:[ \t]+\d+){2}[ \t]*\n"),
    "pajek": r"(?:.*\n){0,99}?[ \t]*(?i:\*vertices)\s+\d",
    "graphml": _xml("graphml"),
    "gexf": _xml("gexf"),
    "dot": _after(r"//|#|/?\*", _DOT_GRAPH),
    "gml": _after("Creator|Version|#", r"graph\s*\["),
    "json": r'\s*(?:\{\s*"|\[\s*[\[{])',
    "tntp": _after("<|~", "<END OF METADATA>"),
    "adjlist": r"#.*\n# GMT .*\n#",
}
#: These two say how a table's rows are meant, whichever kind of file holds it.
_LAYOUTS, _TABLES = ("edgelist", "matrix"), ("parquet", "xlsx")

# Text that would pass for an edge list, by its start or by its ending.
_UNREAD = {
    "XML or HTML, but not GraphML or GEXF": r"\s*<(?:[?!]|html|svg|table)|.*\.(?:xml|html?)\Z",
    "LaTeX": r"\s*\\(?:begin|documentclass)\b",
    "a LEDA graph": _after("#", r"LEDA\.GRAPH"),
    "in the graph6 family": r">>\w+6<<|\.[dgs]6\Z",
    "a UCINET DL file": r"\s*(?i:dl[\s,]+n\s*=)",
    "a GDF file": r"\s*nodedef>",
    "a VNA file": r"\s*(?i:\*node data)",
    "in the Trivial Graph Format": r"\.tgf\Z",
    "YAML": r"\.ya?ml\Z",
}


def _by_ending(ending: str) -> str | None:
    return next((name for name, each in FORMATS.items() if ending in each.endings.split()), None)


def _as_asked(asked: str) -> str:
    name = asked.lower().lstrip(".")
    if found := name if name in (*FORMATS, *_LAYOUTS) else _by_ending(f".{name}"):
        return found
    known = sorted({*FORMATS, *_LAYOUTS})
    raise ValueError(Option("format") + f" is {asked!r}; use one of {known}")


def _choose(file: File, options: Options) -> Format:
    asked = None if options.format is None else _as_asked(options.format)
    if asked is not None and asked not in _LAYOUTS:
        return FORMATS[asked]
    head = re.sub(r"\r\n?", "\n", file.content[:_HEAD].decode("latin-1").removeprefix("ï»¿")) + "\n"
    by_banner = (name for name, banner in _BANNERS.items() if re.match(banner, head))
    name = next(by_banner, None) or _by_ending(file.ending) or "edgelist"
    if asked is not None:
        is_table = name in _TABLES or (name, asked) == ("json", "matrix")
        return FORMATS[name if is_table else "edgelist"]
    for what, sign in _UNREAD.items():
        if name == "edgelist" and (re.match(sign, head) or re.match(sign, file.ending)):
            cause = f"it is {what}, which is not read here; save it as GraphML or CSV, or pass "
            raise ValueError(cause + advice("format='edgelist' if it is a table of edges"))
    return FORMATS[name]


def parse(file: File, options: Options) -> Any:
    chosen = _choose(file, options)
    for package in chosen.needs.split():
        import_extra(package, f"reading this {chosen.title} file")
    size = len(file.content)
    require_memory(chosen.cost * size, f"parsing its {size:,} bytes as {chosen.title}")
    module, _, function = chosen.parser.rpartition(".")
    parser = getattr(importlib.import_module(f".parsers.{module}", __package__), function)
    try:
        parsed = parser(file, options)
    except RecursionError:
        raise ValueError(f"it is nested too deeply for a {chosen.title} file; flatten it") from None
    parsed.description.setdefault("format", chosen.title)
    return parsed
