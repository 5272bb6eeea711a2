"""The commands' flags and their help."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

from .. import __version__
from . import destination
from .formats import FORMATS
from .reading_flags import COLUMNS, OPPOSITES, READING_FLAGS

Options = argparse.Namespace

_SAMPLE = r"""printf '%s\n' source,target,kind,site input,trim,call,1 \
      trim,page,return,1 trim,sql,return,2 > flows.csv"""
_EXAMPLES = {
    "reach": [
        "reach flows.csv --sources input --sinks page sql --paths",
        "reach flows.csv --sources input --sinks page sql --match-calls \\\n"
        "      --call-site-column site --call-kind call --return-kind return",
    ],
    "bfs": ["bfs flows.csv --sources sql --undirected --max-depth 2 --format jsonl"],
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


def _hops(word: str) -> int:
    if not word.isdecimal():
        raise argparse.ArgumentTypeError(f"{word!r} is not a whole number of 0 or more")
    return int(word)


def _add_reading(parser: _Parser) -> None:
    group = parser.add_argument_group(
        "reading FILE", "A COLUMN is a name in the header, or a position counted from 0."
    )

    either = {key: group.add_mutually_exclusive_group() for key in OPPOSITES}

    def add(key: str, **settings: Any) -> None:
        either.get(key, group).add_argument(READING_FLAGS[key], dest=key, **settings)

    def add_opposite(key: str, text: str) -> None:
        off = OPPOSITES[key]
        either[key].add_argument(off, dest=key, action="store_const", const=False, help=text)

    def add_switch(key: str, if_on: str, if_off: str) -> None:
        add(key, action="store_const", const=True, help=if_on)
        add_opposite(key, if_off)

    add("format", metavar="NAME", help="such as edgelist, matrix or metis, whatever FILE seems")
    add("delimiter", type=_delimiter, metavar="TEXT", help=r"between cells; tab or '\t' for a tab")
    for key, content in COLUMNS.items():
        add(key, type=_column, metavar="COLUMN", help=content)
        if key in OPPOSITES:
            add_opposite(key, f"leave out a column of {key}s")
    for key, edges in ("call_kind", "call"), ("return_kind", "return"):
        add(key, action="append", metavar="KIND", help=f"a kind of {edges} edges; may be repeated")
    add_switch("header", "the first row names the columns", "the first row is an edge")
    add_switch("directed", "edges go one way, whatever the file says", "edges go both ways")
    add("backend", metavar="NAME", help="auto (the default), cuda or numpy")


def _add_search(parser: _Parser, with_sinks: bool) -> None:
    group = parser.add_argument_group(
        "searching", "A NODE is one of the file's own ids, or @LIST for a file with one a line."
    )

    def add_list(flag: str, text: str, each: str = "NODE", required: bool = False) -> None:
        group.add_argument(
            flag, nargs="+", action="extend", metavar=each, required=required, help=text
        )

    add_list("--sources", "where to start", required=True)
    if with_sinks:
        add_list("--sinks", "what to look for", required=True)
    add_list("--barriers", "nodes that are reached but never left, such as sanitisers")
    add_list("--allow", "follow only the edges of these kinds", "KIND")
    group.add_argument("--max-depth", type=_hops, metavar="HOPS", help="go no further than this")


def _add_output(parser: _Parser, formats: list[str]) -> None:
    group = parser.add_argument_group("output")
    group.add_argument(
        "--format", dest="output_format", choices=formats, help="by default -o's ending, else table"
    )
    group.add_argument(
        "-o", dest="output", type=Path, metavar="FILE", help="write this file, whole or not at all"
    )


def _parser() -> _Parser:
    parser = _Parser(
        prog="cugraphops",
        description="Search the graph in a file, on the GPU if there is one.",
        epilog=_examples(*_EXAMPLES),
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, summary: str, usage: str, files: str = "+") -> _Parser:
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            usage=f"%(prog)s {usage} [options]",
            epilog=_examples(name),
        )
        text = "a graph's file, plain or compressed; several edge tables; or a Parquet folder"
        command.add_argument("files", nargs=files, metavar="FILE", help=text)
        return command

    reach = add(
        "reach",
        "print which sources reach which sinks",
        "FILE... --sources NODE... --sinks NODE...",
    )
    reach.add_argument("--paths", action="store_true", help="add a path of the fewest hops")
    reach.add_argument(
        "--match-calls", action="store_true", help="let a call return only to its own site"
    )
    _add_search(reach, with_sinks=True)
    _add_output(reach, list(FORMATS))

    bfs = add("bfs", "print each node's hops from the nearest source", "FILE... --sources NODE...")
    _add_search(bfs, with_sinks=False)
    components = add("components", "print each node's connected component", "FILE...")
    components.add_argument("--strong", action="store_true", help="heed the edges' directions")
    for command in bfs, components:
        _add_output(command, [name for name in FORMATS if name != "dot"])

    convert = add("convert", "save the graph in a form that opens at once", "FILE... -o GRAPH.npz")
    convert.add_argument(
        "-o", dest="output", type=Path, metavar="GRAPH.npz", required=True, help="the file to write"
    )
    info = add("info", "print versions, backends, the GPU, and how FILE is read", "[FILE...]", "*")
    for command in reach, bfs, components, convert, info:
        _add_reading(command)

    run = commands.add_parser(
        "run",
        help="run a script with scipy.sparse.csgraph accelerated",
        description="Run a Python script with scipy.sparse.csgraph accelerated.",
        epilog="example:\n  cugraphops run script.py --its-own-flag",
    )
    run.add_argument("script", metavar="SCRIPT")
    run.add_argument("ARGS", nargs=argparse.REMAINDER, help="the script's own").required = False
    return parser


def _format_by_ending(options: Options) -> str:
    ending = options.output.suffix[1:].lower() if options.output else ""
    name = "table" if ending in ("", "txt") else ending
    if name not in FORMATS:
        raise ValueError(
            f"-o ends in .{ending}, which is no format; use .txt, .csv, .jsonl or .dot, or add "
            "--format"
        )
    if name == "dot" and options.command != "reach":
        raise ValueError("only reach draws DOT; give -o another ending, or add --format")
    return name


def parse(words: list[str]) -> Options:
    options = _parser().parse_args(words)
    if "output_format" in options:
        options.output_format = options.output_format or _format_by_ending(options)
    if options.command == "convert" and options.output.suffix.lower() != ".npz":
        raise ValueError("convert writes only saved graphs; give -o a name that ends in .npz")
    return options
