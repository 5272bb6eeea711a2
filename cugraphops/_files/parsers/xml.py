"""GraphML and GEXF. NetworkX's readers refuse mixed directions and skip nested graphs."""

from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ..content import File
from ..options import Options
from ..tables.table import Table
from . import malformed, parsing
from .records import Edge, table_of


def _refuse_definition(*_: object) -> NoReturn:
    raise ValueError(
        "its DOCTYPE defines entities or attributes, which could read other files or fill the "
        "memory; remove the DOCTYPE, and write the entities out"
    )


def _graph(file: File, title: str) -> tuple[Element, Element]:
    """The document and its one graph, with the tags' namespace prefixes dropped."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attrs: builder.start(tag.rpartition(":")[2], attrs)
    parser.EndElementHandler = lambda tag: builder.end(tag.rpartition(":")[2])
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_definition
    with parsing(title, expat.ExpatError, LookupError):
        parser.Parse(file.content.lstrip(b" \t\r\n"), True)
    root = builder.close()
    if root.tag != title.lower():
        raise malformed(title, f"its root is <{root.tag}>")
    if len(graphs := root.findall("graph")) != 1:
        raise ValueError(f"it holds {len(graphs)} graphs, not one; save each in a file of its own")
    return root, graphs[0]


def graphml(file: File, options: Options) -> Table:
    root, top = _graph(file, "GraphML")
    if top.find(".//hyperedge") is not None:
        raise ValueError("it has hyperedges; replace each with edges between two nodes")
    keys = [key for key in root.findall("key") if key.get("for", "all") in ("edge", "all")]
    names = {key.get("id"): key.get("attr.name") or key.get("id", "") for key in keys}
    defaults = {names[k.get("id")]: k.findtext("default") for k in keys if k.findtext("default")}
    nodes, edges = [], []
    for graph in top.iter("graph"):
        default = graph.get("edgedefault", top.get("edgedefault")) != "undirected"
        nodes += [node.get("id") for node in graph.findall("node")]
        for edge in graph.findall("edge"):
            data = {names.get(d.get("key"), d.get("key", "")): d.text for d in edge.findall("data")}
            undirected = edge.get("directed", str(default)).lower() in ("false", "0")
            edges.append(Edge(edge.get("source"), edge.get("target"), defaults | data, undirected))
    return table_of(nodes, edges, "undirected")


def gexf(file: File, options: Options) -> Table:
    _, graph = _graph(file, "GEXF")
    keys = graph.findall("attributes[@class='edge']/attribute")
    names = {key.get("id"): key.get("title") or key.get("id", "") for key in keys}
    defaults = {names[k.get("id")]: k.findtext("default") for k in keys if k.findtext("default")}
    default = graph.get("defaultedgetype", "undirected")
    edges = []
    for edge in graph.iter("edge"):
        values = [(v.get("for", v.get("id")), v.get("value")) for v in edge.iter("attvalue")]
        data = {names.get(key, key or ""): value for key, value in values}
        if len({value for key, value in values if key == "weight"}) > 1:
            raise ValueError("its weights change over time; export the graph at one time")
        data |= {key: edge.get(key) for key in ("weight", "kind", "label") if key in edge.attrib}
        # NetworkX puts an attribute called `type` in the place of the direction.
        if (direction := edge.get("type", default)) not in ("directed", "undirected", "mutual"):
            data["type"], direction = direction, default
        ends = edge.get("source"), edge.get("target")
        edges.append(Edge(*ends, defaults | data, direction != "directed"))
    return table_of((node.get("id") for node in graph.iter("node")), edges, "undirected")
