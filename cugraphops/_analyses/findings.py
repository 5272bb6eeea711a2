"""`Findings`: the result of `reachability`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .._arrays.checks import pickle_version
from .._arrays.interop import to_host
from .._base.records import Array

_PICKLE_VERSION = 1


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Which sources reach which sinks, as `reachability` returns it.

    The arrays have one entry for each finding, and are sorted by `(source_index, sink)`. `len()`
    gives the number of findings, and iteration gives `(source, sink, depth)` tuples of ints.

    Attributes
    ----------
    source : array of int32
        The node that the search started from.
    sink : array of int32
        The sink that it reached.
    depth : array of int32
        The fewest hops from the source to the sink.
    source_index : array of int64
        The source's position in the `sources` that were given.
    truncated : bool
        Whether `max_findings` left later findings out.

    Examples
    --------
    >>> found = cgo.reachability(cgo.Graph.from_edges([0, 1], [1, 2]), [1, 0], [2])
    >>> len(found), found.source_index.tolist(), list(found)
    (2, [0, 1], [(1, 2, 1), (0, 2, 2)])
    """

    __module__ = "cugraphops"  # Pickles name the class, and this path is the lasting one.

    source: Array
    sink: Array
    depth: Array
    source_index: Array
    truncated: bool

    def __len__(self) -> int:
        return self.source.size

    def __iter__(self) -> Iterator[tuple[int, int, int]]:
        source, sink, depth = (to_host(a).tolist() for a in (self.source, self.sink, self.depth))
        return zip(source, sink, depth, strict=True)

    def __getstate__(self) -> dict[str, Any]:
        return {"version": _PICKLE_VERSION, **vars(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        fields = dict(state)
        pickle_version(fields.pop("version", 1), _PICKLE_VERSION, "Findings")  # Once implicit.
        vars(self).update(fields)

    def __repr__(self) -> str:
        return f"<Findings of {len(self)} rows{', truncated' if self.truncated else ''}>"
