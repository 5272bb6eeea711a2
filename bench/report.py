"""Turn a run's JSON into the tables and the chart of docs/benchmarks.md."""

import argparse
import json
import statistics
from pathlib import Path

import matplotlib.pyplot as plt

Table = dict[str, dict[str, float]]  # Cells by row and column.

DOCS = Path(__file__).parents[1] / "docs"
MARKER = "<!-- python -m bench.report writes everything below this line. -->\n"
ORDER = [  # Whole jobs come first.
    "Unchanged clients",
    "Solvers",
    "Sparse products",
    "Networks",
    "Weighted searches",
    "csgraph",
    "Awkward shapes",
    "Starting",
    "One source",
    "Many sources",
    "Dataflow",
    "Matching calls",
    "All pairs",
    "A regular expression",
    "Products",
    "Products with 16 columns",
    "Other products",
    "Optimal transport",
    '"auto" at its worst',
    "Methods for a class of graphs",
    "Dask cluster",
    "What the ways in add",
    "Other costs",
    "Reading files",
    "NumPy backend",
    "The largest sizes",
    "Within 4 GiB",
    "Ten times the edges",
]


def figures(value: float | None) -> str:
    if value is None:
        return ""
    return (
        f"{value:,.0f}" if isinstance(value, int) or value >= 100 else f"{value:#.3g}".rstrip(".")
    )


def ratios(table: Table, slower: str, faster: str) -> dict[str, float]:
    return {name: row[slower] / row[faster] for name, row in table.items() if slower in row}


def markdown(title: str, table: Table) -> str:
    longest_first = sorted(table.values(), key=len, reverse=True)
    columns = list(dict.fromkeys(column for row in longest_first for column in row))
    lines = [f"### {title}", "", f"| | {' | '.join(columns)} |", "|---|" + "--:|" * len(columns)]
    for name, row in table.items():
        lines.append(f"| {name} | {' | '.join(figures(row.get(column)) for column in columns)} |")
    if "cuSPARSE" in columns:
        lines += ["", "cuSPARSE's time over ours:", ""]
        for ours in (name for name in ("`apply`", "`apply_t`", "`matmat`") if name in columns):
            gains = ratios(table, "cuSPARSE", ours).values()
            mean = statistics.geometric_mean(gains)
            lines.append(
                f"- {ours}: geometric mean {mean:.2f}, from {min(gains):.2f} to {max(gains):.2f}."
            )
    return "\n".join(lines) + "\n"


def draw(tables: dict[str, Table], path: Path) -> None:
    searches, products = tables.get("One source", {}), tables.get("Products", {})
    peer = "cuSPARSE" if ratios(products, "cuSPARSE", "`apply`") else "SciPy"
    end_to_end = ratios(tables.get("csgraph", {}), "SciPy", "End to end")
    panels = {
        "bfs: times as fast as SciPy": ratios(searches, "SciPy", "`bfs`"),
        f"apply: times as fast as {peer}": ratios(products, peer, "`apply`"),
        "csgraph, end to end: against SciPy": end_to_end,
    }
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "cugraphops", "font.size": 9})
    figure, axes = plt.subplot_mosaic([[0, 2], [1, 2]], figsize=(11, 8), layout="constrained")
    for number, (title, gains) in enumerate(panels.items()):
        axis, names = axes[number], [name.replace("`", "") for name in gains]
        colours = ["#2a6f97" if gain >= 1 else "#b5651d" for gain in gains.values()]
        bars = axis.barh(names, list(gains.values()), color=colours)
        axis.bar_label(bars, list(map(figures, gains.values())), padding=3)
        axis.axvline(1, color="grey", linewidth=0.8, zorder=0)
        axis.set(title=title, xscale="linear" if number == 1 else "log")
        axis.invert_yaxis()
        axis.margins(x=0.15, y=0.01)
        axis.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the file that --benchmark-json wrote")
    parser.add_argument("--docs", type=Path, default=DOCS, help="where to write the page and chart")
    options = parser.parse_args()
    run = json.loads(options.run.read_text("utf-8"))
    tables: dict[str, Table] = {}
    for row in (benchmark["extra_info"] for benchmark in run["benchmarks"]):
        tables.setdefault(row["table"], {})[row["row"]] = row["cells"]
    method = (DOCS / "benchmarks.md").read_text("utf-8").partition(MARKER)[0]
    results = [
        f"{method}{MARKER}",
        f"Measured on: {run['machine_info']['summary']}.\n",
        "![Speed against SciPy and cuSPARSE](benchmarks.svg)\n",
        *(markdown(title, tables[title]) for title in sorted(tables, key=ORDER.index)),
    ]
    options.docs.mkdir(parents=True, exist_ok=True)
    (options.docs / "benchmarks.md").write_text("\n".join(results), "utf-8")
    draw(tables, options.docs / "benchmarks.svg")


if __name__ == "__main__":
    main()
