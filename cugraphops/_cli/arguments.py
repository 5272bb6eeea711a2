"""The commands' flags and their help."""

import argparse
import re
from pathlib import Path
from typing import Any, NoReturn

from . import destination
from .formats import FORMATS

Options = argparse.Namespace

_COLUMNS = {
    "source": "the edges' tails",
    "target": "the edges' heads",
    "weight": "the edges' weights, which searches ignore",
    "kind": "the edges' kinds",
    "call_site": "the call site of each call and return edge",
}
#: The flag for each option of `read_graph`, and for the values that have one of their own.
READING_FLAGS = {key: f"--{key.replace('_', '-')}-column" for key in _COLUMNS} | {
    "call_kind": "--call-kind",
    "return_kind": "--return-kind",
    "header": "--header",
    "directed": "--directed",
    "backend": "--backend",
}
_OPPOSITES = {
    "header": "--no-header",
    "directed": "--undirected",
    "weight": "--no-weights",
    "kind": "--no-kinds",
}
_QUOTED = r"""(?<!\w)(?:'.*?'|".*?")(?!\w)"""
_KEYWORD = rf"(?<![^\s(])({'|'.join(READING_FLAGS)})=(True|False|'\w*'|\d+)?(?![\w/])"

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
    "info": ["info flows.csv"],
}


def with_flags(message: str) -> str:
    """Respell the keywords in a library's message as flags, but not in the text that it quotes."""

    def respell(match: re.Match[str]) -> str:
        keyword, value = match.groups()
        if keyword is None:
            return match[0]
        if value == "False":
            return _OPPOSITES[keyword]
        return READING_FLAGS[keyword] + ("" if value in (None, "True") else f" {value}")

    return re.sub(f"{_QUOTED}|{_KEYWORD}", respell, message.replace(", use_backend()", ""))


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        layout = argparse.RawDescriptionHelpFormatter
        super().__init__(allow_abbrev=False, formatter_class=layout, **settings)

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


def _hops(word: str) -> int:
    if not word.isdecimal():
        raise argparse.ArgumentTypeError(f"{word!r} is not a whole number of 0 or more")
    return int(word)


def _add_reading(parser: _Parser) -> None:
    group = parser.add_argument_group(
        "reading FILE", "A COLUMN is a name in the header, or a position counted from 0."
    )

    def add(key: str, **settings: Any) -> None:
        group.add_argument(READING_FLAGS[key], dest=key, **settings)

    def add_switch(key: str, if_on: str, if_off: str) -> None:
        either = group.add_mutually_exclusive_group()
        for flag, value, text in (
            (READING_FLAGS[key], True, if_on),
            (_OPPOSITES[key], False, if_off),
        ):
            either.add_argument(flag, dest=key, action="store_const", const=value, help=text)

    for key, content in _COLUMNS.items():
        add(key, type=_column, metavar="COLUMN", help=content)
    for key in ("weight", "kind"):
        text = f"leave out a column of {key}s"
        group.add_argument(_OPPOSITES[key], dest=key, action="store_const", const=False, help=text)
    add("call_kind", metavar="KIND", help="the kind of the call edges")
    add("return_kind", metavar="KIND", help="the kind of the return edges")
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
    group.add_argument("--format", choices=formats, help="by default -o's ending, else table")
    group.add_argument(
        "-o", dest="output", type=Path, metavar="FILE", help="write this file, whole or not at all"
    )


def _parser() -> _Parser:
    parser = _Parser(
        prog="cugraphops",
        description="Search the graph in a file, on the GPU if there is one.",
        epilog=_examples(*_EXAMPLES),
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, summary: str, usage: str, **file: Any) -> _Parser:
        command = commands.add_parser(
            name,
            help=f"print {summary}",
            description=f"Print {summary}.",
            usage=f"%(prog)s {usage} [options]",
            epilog=_examples(name),
        )
        formats = "an edge list, or a Matrix Market, .npz or .gr file, plain or compressed"
        command.add_argument("file", metavar="FILE", help=formats, **file)
        return command

    reach = add(
        "reach", "which sources reach which sinks", "FILE --sources NODE... --sinks NODE..."
    )
    reach.add_argument("--paths", action="store_true", help="add a shortest path to each finding")
    reach.add_argument(
        "--match-calls", action="store_true", help="let a call return only to its own site"
    )
    _add_search(reach, with_sinks=True)
    _add_output(reach, list(FORMATS))

    bfs = add("bfs", "each node's hops from the nearest source", "FILE --sources NODE...")
    _add_search(bfs, with_sinks=False)
    components = add("components", "each node's connected component", "FILE")
    components.add_argument("--strong", action="store_true", help="heed the edges' directions")
    for command in bfs, components:
        _add_output(command, [name for name in FORMATS if name != "dot"])

    info = add("info", "versions, backends, the GPU, and how FILE is read", "[FILE]", nargs="?")
    for command in reach, bfs, components, info:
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


def parse(words: list[str]) -> Options:
    options = _parser().parse_args(words)
    if "format" in options and options.format is None:
        ending = options.output.suffix[1:].lower() if options.output else ""
        options.format = "table" if ending in ("", "txt") else ending
        if options.format not in FORMATS:
            raise ValueError(
                f"-o ends in .{ending}, which is no format; use .txt, .csv, .jsonl or .dot, or add "
                "--format"
            )
        if options.format == "dot" and options.command != "reach":
            raise ValueError("only reach draws DOT; give -o another ending, or add --format")
    if options.command == "reach" and options.match_calls and options.call_site is None:
        kinds = "" if options.call_kind else ", --call-kind and --return-kind"
        raise ValueError(f"--match-calls needs call sites; add --call-site-column{kinds}")
    return options
