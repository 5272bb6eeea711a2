"""A graph's edges in the terms of its file."""


def weighted_edges(graph):
    """(tail, head, weight) by name, sorted. No edge may hide behind a parallel one."""
    matrix, names = graph.to_scipy().tocoo(), graph.names.tolist()
    assert matrix.nnz == graph.n_edges
    entries = zip(matrix.row, matrix.col, matrix.data.tolist(), strict=True)
    return sorted((names[tail], names[head], weight) for tail, head, weight in entries)


def pairs(graph):
    return [edge[:2] for edge in weighted_edges(graph)]
