"""A graph's edges in the terms of its file."""


def weighted_edges(graph):
    """(tail, head, weight) by name, sorted. No edge may hide behind a parallel one."""
    matrix, names = graph.to_scipy().tocoo(), graph.names.tolist()
    assert matrix.nnz == graph.n_edges
    entries = zip(matrix.row, matrix.col, matrix.data.tolist(), strict=True)
    return sorted((names[tail], names[head], weight) for tail, head, weight in entries)


def pairs(graph):
    return [edge[:2] for edge in weighted_edges(graph)]


def spelled(graph):
    """Sorted words: `u>v`, `u>v:weight`, `u>v/kind`, and the name of each node with no edge."""
    columns, names = graph.edges(), graph.names.tolist()
    words = [f"{names[u]}>{names[v]}" for u, v in zip(*ends_of(columns), strict=True)]
    if "weight" in columns:
        words = [f"{word}:{w:g}" for word, w in zip(words, columns["weight"], strict=True)]
    if "kind" in columns:
        words = [f"{word}/{kind}" for word, kind in zip(words, columns["kind"], strict=True)]
    linked = {node for end in ends_of(columns) for node in end}
    return " ".join(sorted(words + [str(name) for i, name in enumerate(names) if i not in linked]))


def ends_of(columns):
    return columns["source"].tolist(), columns["target"].tolist()


def lines(text):
    return text.replace(" / ", "\n") + "\n"
