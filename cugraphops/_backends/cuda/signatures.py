"""Every kernel, its variants and its argument: one struct, mirrored here field by field.

CuPy checks no argument, so the tests compare these layouts with the compiler's.
"""

from collections.abc import Mapping
from ctypes import Structure, c_double, c_float, c_int, c_int64, c_uint, c_void_p
from typing import Any, NamedTuple

# Sizes that the launchers share with the kernels, checked by the tests in the same way.
LARGE_BLOCK = 1024
BLOCK = 256
DIAGONALS = 256
NO_DIAGONAL = -(2**31)
LOCAL_BYTES = 16384
MAX_PLANES = 32
MAX_COUNTED_LANES = 1024
TALLY_BYTES = 256  # Room for any engine's Tally.
RANGE_OFFSETS = 2  # The size of a Range, in offsets,
ITEM_OFFSETS = 4  # and of a Range with what travels beside it: an Entry, a Piece or a RowPart.


def _struct(name: str, **fields: Any) -> type[Any]:
    # Without __slots__, ctypes would take a misspelt field for a new attribute.
    return type(name, (Structure,), {"_fields_": list(fields.items()), "__slots__": ()})


def _each(ctype: Any, names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), ctype)


def _pointers(names: str) -> dict[str, Any]:
    return _each(c_void_p, names)


def _ints(names: str) -> dict[str, Any]:
    return _each(c_int, names)


Graph = _struct("Graph", **_pointers("indptr indices kinds"), allow=c_uint, nodes=c_int)
Tails = _struct("Tails", **_pointers("nodes begins"), **_ints("count length"))
Report = _struct("Report", **_ints("level finished"), modes=c_uint)
Search = _struct(
    "Search",
    **_each(Graph, "outgoing incoming"),
    **_pointers("leads barriers sources"),
    **_ints("n_sources source n_leads"),
    **_pointers("depth reached tallies queues bitmaps report"),
    edges=c_int64,
    queue_length=c_uint,
    **_ints("level stop local_capacity piece_shift narrow_steps pull_edges push_nodes"),
    **_each(c_float, "pull_ratio mean_degree"),
)
Predecessors = _struct(
    "Predecessors", incoming=Graph, tails=Tails, **_pointers("barriers depth smallest")
)
Leads = _struct("Leads", **_each(Graph, "outgoing incoming"), leads=c_void_p)
Transpose = _struct("Transpose", graph=Graph, edges=c_int64, **_pointers("cursors indices kinds"))
FlowStep = _struct(
    "FlowStep", incoming=Graph, tails=Tails, **_pointers("rows kill out"), columns=c_int
)
Planes = _struct("Planes", planes=c_void_p * MAX_PLANES, count=c_int)
Record = _struct("Record", depths=Planes, **_pointers("slots counts"))
Depths = _struct("Depths", depths=Planes, out=c_void_p, **_ints("targets lanes words"))
Lanes = _struct(
    "Lanes",
    **_each(Graph, "outgoing incoming"),
    tails=Tails,
    record=Record,
    **_pointers("barriers kill start sources seen frontiers tallies lists list_sizes"),
    **_pointers("pieces report"),
    push_edges=c_int64,
    **_ints("n_sources words level stop list_capacity piece_shift push_cost mark_cost"),
    **_ints("local_capacity narrow_steps sweep_run"),
)
Solo = _struct(
    "Solo",
    graph=Graph,
    **_pointers("barriers sources slots depths counts seen queues sizes"),
    **_ints("targets lanes capacity growth level stop"),
)
SearchOrder = _struct(
    "SearchOrder",
    graph=Graph,
    **_pointers("claims pieces block_totals progress order parents report"),
    **_ints("source level stop piece_shift"),
)
Relax = _struct(
    "Relax",
    graph=Graph,
    **_pointers("weights given keys window tallies queues report"),
    **_each(c_double, "limit first_width narrowest"),
    **_each(c_int64, "few_edges many_edges"),
    **_each(c_uint, "cells queue_length"),
    **_ints("level stop local_capacity piece_shift narrow_steps"),
)
Labels = _struct("Labels", **_pointers("smallest leaders counts labels"), nodes=c_int)
Sets = _struct("Sets", parents=c_void_p)
Giant = _struct("Giant", **_pointers("members is_partial"))
WeakComponents = _struct("WeakComponents", graph=Graph, tails=Tails, sets=Sets, giant=Giant)
SpanningForest = _struct(
    "SpanningForest",
    graph=Graph,
    tails=Tails,
    sets=Sets,
    **_pointers("weights lightest picks taken joined crowded"),
    position_mask=c_int64,
)
StrongComponents = _struct(
    "StrongComponents",
    graph=Graph,
    tails=Tails,
    **_pointers("rising falling parts after_pivot before_pivot groups forward backward"),
    **_pointers("smallest unfinished"),
    pivot=c_int,
)
Operands = _struct("Operands", **_pointers("x y partials"), columns=c_int64)
Matrix = _struct(
    "Matrix",
    **_pointers("indices values jagged_indices jagged_slots diagonals jagged_values"),
    **_pointers("ranks ranking ranked_x"),
    **_pointers("starts lengths destinations slices long_rows long_starts"),
    **_ints("n_ranked n_pieces n_long_rows"),
)
CsrProduct = _struct("CsrProduct", a=Matrix, io=Operands, team=c_int)
Transport = _struct(
    "Transport", io=Operands, **_ints("sources targets tile_rows tiles_down tiles_across")
)

# A variant is the macros that a file is compiled with.
OFFSETS = {size: (f"OFFSET_BYTES={size}",) for size in (4, 8)}
VECTORS = {words: (f"VECTOR={words}",) for words in (1, 4)}
EXACT = {exact: (f"EXACT={int(exact)}",) for exact in (False, True)}
RULES = {rule: (f"RULE={rule}",) for rule in ("Distances", "Trees", "Labels")}
ARITHMETIC = {
    ("float32", "native"): ("SCALAR=Float32", "SUM=Float32"),
    ("float32", "df64"): ("SCALAR=Float32", "SUM=Df64"),
    ("float64", "native"): ("SCALAR=double", "SUM=double"),
    ("complex64", "native"): ("SCALAR=Complex64", "SUM=Complex64"),
    ("complex128", "native"): ("SCALAR=Complex128", "SUM=Complex128"),
}


class Module(NamedTuple):
    kernels: tuple[str, ...]
    argument: type[Any]
    choices: tuple[Mapping[Any, tuple[str, ...]], ...] = (OFFSETS,)  # A variant makes one of each.
    block: int = BLOCK
    cooperative: bool = False


_PERSISTENT: dict[str, Any] = {"block": LARGE_BLOCK, "cooperative": True}

MODULES = {
    "search.cu": Module(("search",), Search, **_PERSISTENT),
    "leads.cu": Module(("pick_one_lead", "pick_four_leads"), Leads),
    "predecessors.cu": Module(("predecessors",), Predecessors),
    "transpose.cu": Module(("count_in_edges", "place_in_edges"), Transpose),
    "lanes.cu": Module(("spread",), Lanes, (OFFSETS, VECTORS, EXACT), **_PERSISTENT),
    "solo.cu": Module(("search_solo",), Solo, block=LARGE_BLOCK),
    "depths.cu": Module(("unpack_depths",), Depths, ()),
    "flow_step.cu": Module(("flow_rows", "flow_tails"), FlowStep, (OFFSETS, VECTORS)),
    "search_order.cu": Module(("search_order",), SearchOrder, **_PERSISTENT),
    "relax.cu": Module(("relax",), Relax, (OFFSETS, RULES), **_PERSISTENT),
    "weak_components.cu": Module(
        ("start_sets", "join_samples", "mark_giant", "join_edges", "flatten_sets"),
        WeakComponents,
    ),
    "labels.cu": Module(("mark_leaders", "number_nodes"), Labels, ()),
    "strong_components.cu": Module(
        ("mark_spans", "start_groups", "split_groups", "find_smallest"), StrongComponents
    ),
    "spanning_forest.cu": Module(
        (
            "check_room",
            "start_round",
            "find_lightest",
            "pick_edges",
            "join_picks",
        ),
        SpanningForest,
    ),
    "csr_product.cu": Module(
        (
            "interleave",
            "rank_operand",
            "multiply_vector",
            "multiply_diagonals",
            "multiply_block",
            "finish_long_rows",
        ),
        CsrProduct,
        (OFFSETS, ARITHMETIC),
    ),
    "transport.cu": Module(
        ("sum_tiles", "sum_block_tiles", "finish_sums", "spread_prices"), Transport, (ARITHMETIC,)
    ),
}
