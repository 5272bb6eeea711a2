"""`allow` as the mask that searches test, also on a graph with more kinds than a mask has bits."""

from typing import Any

import numpy as np

from .graph import Graph, views_of
from .kinds import allow_mask, allowed_positions, are_masks
from .views import Views


def checked_allow(graph: Graph, allow: Any) -> int | tuple[str, ...] | None:
    """A mask if the graph has masks, and otherwise sorted names."""
    if allow is None:
        return None
    if views_of(graph).stored.kinds is None:
        raise ValueError(
            f"allow is {allow!r}, but the graph has no edge kinds; build it with kinds=, or leave "
            "allow out"
        )
    if are_masks(names := graph.kind_names):
        return allow_mask(allow, names)
    return tuple(names[place] for place in sorted(allowed_positions(allow, names)))


def with_mask(graph: Graph, allow: Any) -> tuple[Graph, int | None]:
    """The graph to search and the mask to test. A graph keeps the masks of its latest `allow`."""
    if not isinstance(names := checked_allow(graph, allow), tuple):
        return graph, names
    views = views_of(graph).as_stored

    def build() -> Views:
        backend.require(4 * views.stored.indices.size, "the masks of the allowed edges")
        masks = np.zeros(len(graph.kind_names), np.uint32)
        masks[list(allowed_positions(names, graph.kind_names))] = 1
        rows = views.stored.with_values(kinds=backend.upload(masks).take(views.stored.kinds))
        return Views.of(rows, backend, views.symmetric, views.on_device)

    with views.activate() as backend:
        masked = views.weighted_cache.latest("allowed", names, build, backend.synchronize)
    return graph._with(masked.T if views_of(graph).reversed else masked), 1
