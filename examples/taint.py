"""Which tainted values can reach a dangerous call, and by what path.

FILE has a row `tail,head,kind,call site` for each way that a value flows. Without it, the
program in this file is analysed. It needs the extra `files`.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import cugraphops as cgo

# def trim(text):
#     return text.strip()
#
# name = trim(request.name)                       # Call site 1.
# table = trim(config.table)                      # Call site 2.
# page.write(name)
# db.execute("select * from " + table)
# shell.run("ping " + request.host)
# shell.run("finger " + quote(name))
FLOWS = """\
source,target,kind,site
request.name,trim:text,call,1
config.table,trim:text,call,2
trim:text,trim:result,assign,
trim:result,name,return,1
trim:result,table,return,2
name,page.write,assign,
table,db.execute,assign,
request.host,command,assign,
command,shell.run,assign,
name,quote,assign,
quote,shell.run,assign,
"""
QUESTION = (
    "--sources request.name request.host --sinks page.write db.execute shell.run --sanitisers quote"
)


def report(graph: cgo.Graph, sources: list[int], sinks: list[int], sanitisers: list[int]) -> None:
    plain = cgo.reachability(graph, sources, sinks, barriers=sanitisers)
    matched = cgo.reachability(graph, sources, sinks, barriers=sanitisers, match_calls=True)
    real = [(source, sink) for source, sink, _ in matched]
    spurious = sorted({(source, sink) for source, sink, _ in plain} - set(real))
    for title, pairs, match_calls in (
        ("Findings", real, True),
        ("Removed, as each path returns to a site that did not make the call", spurious, False),
    ):
        print(f"{title}: {len(pairs)}")
        starts, ends = [source for source, _ in pairs], [sink for _, sink in pairs]
        paths = cgo.witness_paths(graph, starts, ends, barriers=sanitisers, match_calls=match_calls)
        for path in paths:
            print(" ", " -> ".join(map(repr, graph.names[path].tolist())))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", metavar="FILE")
    for flag in ("--sources", "--sinks", "--sanitisers"):
        parser.add_argument(flag, nargs="+", default=[], metavar="NODE")
    parser.add_argument("--call-kind", default="call")
    parser.add_argument("--return-kind", default="return")
    options = parser.parse_args(arguments)
    if not (options.file or options.sources or options.sinks or options.sanitisers):
        options = parser.parse_args(QUESTION.split())
    if not options.sources or not options.sinks:
        parser.error("give both --sources and --sinks")

    with TemporaryDirectory() as folder:
        if options.file is None:
            options.file = Path(folder, "flows.csv")
            options.file.write_text(FLOWS)
        kinds = {"call_kind": options.call_kind, "return_kind": options.return_kind}
        try:
            graph = cgo.read_graph(options.file, source=0, target=1, kind=2, call_site=3, **kinds)
        except (OSError, ValueError, ImportError) as error:
            parser.error(str(error))

    number = {str(name): node for node, name in enumerate(graph.names.tolist())}
    groups = options.sources, options.sinks, options.sanitisers
    if unknown := [name for group in groups for name in group if name not in number]:
        parser.error(f"the graph has no nodes {unknown}")
    report(graph, *([number[name] for name in group] for group in groups))


if __name__ == "__main__":
    main()
