"""The commands' flags and their help."""

import argparse
import re
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from .. import __version__
from . import destination
from .formats import FORMATS
from .measures import MEASURES
from .reading_flags import COLUMNS, OPPOSITES, READING_FLAGS

Options = argparse.Namespace

_NODE_NOTE = "A NODE is one of the file's own ids, or @LIST for a file with one a line."
_SAMPLE = r"""printf '%s\n' source,target,kind,site input,trim,call,1 \
      trim,page,return,1 trim,sql,return,2 > flows.csv"""
_EXAMPLES = {
    "reach": [
        "reach flows.csv --sources input --sinks page sql --paths",
        "reach flows.csv --sources input --sinks page sql --match-calls \\\n"
        "      --call-site-column site --call-kind call --return-kind return",
        "reach flows.csv --sources input --sinks-where 'id=s*' --regex 'call return' -o new.sarif",
    ],
    "closure": ["closure flows.csv --count", "closure flows.csv --regex 'call .*' --format csv"],
    "bfs": ["bfs flows.csv --sources sql --undirected --max-depth 2 --format jsonl"],
    "route": ["route flows.csv --from input --to page sql"],
    "rank": [
        "rank flows.csv --by pagerank --top 3",
        "rank flows.csv --by betweenness closeness --undirected --sample 1000 -o ranks.csv",
    ],
    "components": ["components flows.csv --strong -o components.csv"],
    "convert": ["convert flows.csv -o flows.npz", "bfs flows.npz --sources input"],
    "info": ["info flows.csv"],
}


class _Once(argparse.Action):
    """argparse would keep a repeated flag's last value, and drop the others in silence."""

    def __call__(self, parser: Any, options: Options, value: Any, flag: str | None = None) -> None:
        if getattr(options, self.dest) is not None:
            raise argparse.ArgumentError(self, "it takes one value; give it only once")
        setattr(options, self.dest, value)


class _Version(argparse.Action):
    """argparse's own would hide a failure to print."""

    def __call__(self, parser: Any, *_: Any, **__: Any) -> None:
        destination.write([f"cugraphops {__version__}"])
        parser.exit()


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        layout = argparse.RawDescriptionHelpFormatter
        super().__init__(allow_abbrev=False, formatter_class=layout, **settings)
        self.register("action", None, _Once)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Only a command's own parser knows the flags that a cut-off one may stand for."""
        options, unknown = super().parse_known_args(args, namespace)
        for word in (each.partition("=")[0] for each in unknown if re.match(r"--\w", each)):
            if meant := sorted(f for f in self._option_string_actions if f.startswith(word)):
                self.error(f"unrecognized arguments: {word} (did you mean {' or '.join(meant)}?)")
        return options, unknown

    def error(self, message: str) -> NoReturn:
        if message.endswith("required: FILE"):
            message += ", before any flag that takes a list"
        raise ValueError(f"{message}; see {self.prog} --help")

    def print_help(self, file: Any = None) -> None:
        destination.write(self.format_help().splitlines())


def _examples(*commands: str) -> str:
    lines = [f"cugraphops {line}" for command in commands for line in _EXAMPLES[command]]
    return "\n  ".join(["examples:", _SAMPLE, *lines])


def _column(word: str) -> int | str:
    return int(word) if word.isdecimal() else word


def _delimiter(word: str) -> str:
    return "\t" if word.lower() == "tab" else word.replace(r"\t", "\t")


def _count(word: str, lowest: int = 0) -> int:
    if not word.isdecimal() or int(word) < lowest:
        raise argparse.ArgumentTypeError(f"{word!r} is not a whole number of {lowest} or more")
    return int(word)


def _measure(word: str) -> str:
    """A measure may also go by its function's name."""
    return next((name for name, each in MEASURES.items() if each.function == word), word)


def _add_reading(parser: _Parser) -> None:
    note = "A COLUMN is a name in the header, or a position counted from 0."
    group = parser.add_argument_group("reading FILE", note)

    def add(key: str, text: str, if_off: str = "", **settings: Any) -> None:
        either = group.add_mutually_exclusive_group() if key in OPPOSITES else group
        either.add_argument(READING_FLAGS[key], dest=key, help=text, **settings)
        if off := OPPOSITES.get(key):
            either.add_argument(off, dest=key, action="store_const", const=False, help=if_off)

    add_switch = partial(add, action="store_const", const=True)
    add("format", "such as edgelist, matrix or metis, whatever FILE seems", metavar="NAME")
    add("delimiter", r"between cells; tab or '\t' for a tab", type=_delimiter, metavar="TEXT")
    for key, content in COLUMNS.items():
        add(key, content, f"leave out a column of {key}s", type=_column, metavar="COLUMN")
    for key, edges in ("call_kind", "call"), ("return_kind", "return"):
        add(key, f"a kind of {edges} edges; may be repeated", action="append", metavar="KIND")
    add_switch("header", "the first row names the columns", "the first row is an edge")
    add_switch("directed", "edges go one way, whatever the file says", "edges go both ways")
    add("backend", "auto (the default), cuda or numpy", metavar="NAME")


def _add_routing(parser: _Parser) -> None:
    group = parser.add_argument_group("searching", _NODE_NOTE)
    add_list = partial(group.add_argument, nargs="+", action="extend", metavar="NODE")
    add_list("--from", dest="sources", required=True, help="where to start")
    add_list("--to", dest="sinks", required=True, help="where to end")
    add_list("--barriers", help="nodes that are reached but never left")
    add_list("--zones", help="nodes where a route may start or end, but which it may not cross")
    add_list("--allow", metavar="KIND", help="follow only the edges of these kinds")


def _add_ranking(parser: _Parser) -> None:
    add = parser.add_argument_group("ranking").add_argument
    add_list = partial(add, nargs="+", action="extend", metavar="MEASURE", required=True)
    text = f"{', '.join(MEASURES)}; each gets a column, and the later ones break ties"
    add_list("--by", type=_measure, choices=list(MEASURES), help=text)
    add("--top", type=_count, metavar="N", help="print only the first N nodes")
    add("--ascending", action="store_true", help="put the lowest first, not the highest")
    text = (
        "read the weights as lengths for betweenness, closeness, harmonic and eccentricity, and as "
        "strengths for eigenvector; pagerank reads them as strengths even without this"
    )
    add("--weighted", action="store_true", help=text)
    text = "estimate betweenness from the paths that start at N random nodes"
    # A lone source would have no estimate of its own.
    add("--sample", type=partial(_count, lowest=2), metavar="N", help=text)
    add("--seed", type=_count, metavar="N", help="draw another sample; by default 0")
    text = "the most steps of pagerank and eigenvector; by default 1000"
    add("--max-iter", type=partial(_count, lowest=1), metavar="N", help=text)


def _add_search(parser: _Parser, with_sinks: bool) -> None:
    group = parser.add_argument_group("searching", _NODE_NOTE)
    add_list = partial(group.add_argument, nargs="+", action="extend", metavar="NODE")
    add_list("--sources", required=not with_sinks, help="where to start")
    if with_sinks:
        add_list("--sinks", help="what to look for")
    add_list("--barriers", help="nodes that are reached but never left, such as sanitisers")
    add_list("--allow", metavar="KIND", help="follow only the edges of these kinds")
    group.add_argument("--max-depth", type=_count, metavar="HOPS", help="go no further than this")
    for key in ("sources", "sinks", "barriers") if with_sinks else ():
        add_list(f"--{key}-where", metavar="COLUMN=GLOB", help=f"{key} by id or by an attribute")


def _add_language(parser: _Parser) -> None:
    group = parser.add_argument_group("paths that spell a language")
    add = group.add_mutually_exclusive_group().add_argument
    add("--grammar", type=Path, metavar="FILE", help="rules over kinds, such as S -> a S b | eps")
    add("--regex", metavar="PATTERN", help="a regular expression over kinds, such as 'a* ^b?'")
    text = "let an id or a kind that the graph lacks, or a pattern that fits no node, pass"
    parser.add_argument("--ignore-missing", action="store_true", help=text)


def _add_findings(parser: _Parser) -> None:
    add = parser.add_argument_group("findings").add_argument
    add("--nodes", type=Path, metavar="TABLE", help="each node's id, and its name, file and line")
    add("--rules", type=Path, metavar="FILE", help="named queries in TOML, for the flags above")
    add("--baseline", type=Path, metavar="FILE", help="leave out the findings of this SARIF file")
    add("--one-per-sink", action="store_true", help="then keep only each sink's nearest source")
    add("--max-findings", type=_count, metavar="N", help="then keep only so many")
    add("--fail-on-findings", action="store_true", help="exit with 1 if any remain")


def _add_output(parser: _Parser, formats: list[str]) -> None:
    add = parser.add_argument_group("output").add_argument
    default = "by default -o's ending, else table"
    add("--format", dest="output_format", choices=formats, help=default)
    add("-o", dest="output", type=Path, metavar="FILE", help="write this file, whole or not at all")


def _parser() -> _Parser:
    summary = "Search the graph in a file, on the GPU if there is one."
    parser = _Parser(prog="cugraphops", description=summary, epilog=_examples(*_EXAMPLES))
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, summary: str, usage: str, files: str = "+") -> _Parser:
        command = commands.add_parser(name, help=summary, epilog=_examples(name))
        command.description = f"{summary[0].upper()}{summary[1:]}."
        command.usage = f"%(prog)s {usage} [options]"
        text = "a graph's file, plain or compressed; several edge tables; or a Parquet folder"
        command.add_argument("files", nargs=files, metavar="FILE", help=text)
        return command

    usage = "FILE... (--sources NODE... --sinks NODE... | --rules FILE)"
    reach = add("reach", "print which sources reach which sinks", usage)
    add_switch = partial(reach.add_argument, action="store_true")
    add_switch("--paths", help="add a path, of the fewest hops unless there is a grammar")
    add_switch("--match-calls", help="let a call return only to its own site")
    add_switch("--reverse", help="search against the edges")
    add_switch("--include-self", help="let a source that is a sink find itself")
    _add_search(reach, with_sinks=True)
    _add_language(reach)
    _add_findings(reach)
    _add_output(reach, [*FORMATS, "sarif"])

    closure = add("closure", "print all the pairs of nodes that a path joins", "FILE...")
    closure.add_argument("--count", action="store_true", help="print only their number")
    text = "follow only the edges of these kinds"
    closure.add_argument("--allow", nargs="+", action="extend", metavar="KIND", help=text)
    _add_language(closure)

    bfs = add("bfs", "print each node's hops from the nearest source", "FILE... --sources NODE...")
    _add_search(bfs, with_sinks=False)
    route = add(
        "route", "print the shortest routes, by weight", "FILE... --from NODE... --to NODE..."
    )
    _add_routing(route)
    rank = add("rank", "print the nodes in the order of a measure", "FILE... --by MEASURE...")
    _add_ranking(rank)
    components = add("components", "print each node's connected component", "FILE...")
    components.add_argument("--strong", action="store_true", help="heed the edges' directions")
    for command in closure, bfs, route, rank, components:
        _add_output(command, [name for name in FORMATS if name != "dot"])

    convert = add("convert", "save the graph in a form that opens at once", "FILE... -o GRAPH.npz")
    convert.add_argument(
        "-o", dest="output", type=Path, metavar="GRAPH.npz", required=True, help="the file to write"
    )
    info = add("info", "print versions, backends, the GPU, and how FILE is read", "[FILE...]", "*")
    for command in reach, closure, bfs, route, rank, components, convert, info:
        _add_reading(command)

    warm = commands.add_parser("warm", help="compile the GPU's kernels into the disk cache")
    warm.description = "Compile the GPU's kernels into CuPy's disk cache, so that no call waits."
    warm.epilog = "example:\n  CUPY_CACHE_DIR=/opt/kernels cugraphops warm"

    run = commands.add_parser("run", help="run a script with SciPy and NetworkX accelerated")
    run.description = "Run a script and its workers with scipy.sparse and NetworkX accelerated."
    run.usage = "%(prog)s [--report] (SCRIPT | -m MODULE) [ARGS...]"
    run.epilog = "example:\n  cugraphops run --report script.py --its-own-flag"
    add_switch = partial(run.add_argument, action="store_true")
    add_switch("--report", help="at exit, print to standard error who answered each call, and why")
    add_switch("-m", dest="is_module", help="run a module, as python -m does")
    run.add_argument("script", metavar="SCRIPT")
    run.add_argument("ARGS", nargs=argparse.REMAINDER, help="the script's own").required = False
    return parser


def _format_by_ending(options: Options) -> str:
    ending = options.output.suffix[1:].lower() if options.output else ""
    name = "table" if ending in ("", "txt") else ending
    if name not in (*FORMATS, "sarif"):
        remedy = "use .txt, .csv, .jsonl, .dot or .sarif, or add --format"
        raise ValueError(f"-o ends in .{ending}, which is no format; {remedy}")
    if name in ("dot", "sarif") and options.command != "reach":
        raise ValueError(
            f"only reach writes {name.upper()}; give -o another ending, or add --format"
        )
    return name


def parse(words: list[str]) -> Options:
    options, unknown = _parser().parse_known_args(words)
    if unknown:
        remedy = f"see cugraphops {options.command} --help"
        raise ValueError(f"unrecognized arguments: {' '.join(unknown)}; {remedy}")
    if "output_format" in options:
        options.output_format = options.output_format or _format_by_ending(options)
    if options.command == "convert" and options.output.suffix.lower() != ".npz":
        raise ValueError("convert writes only saved graphs; give -o a name that ends in .npz")
    return options
