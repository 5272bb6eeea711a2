"""Thresholds that force each of the kernels' modes on small graphs."""

from dataclasses import replace

import cugraphops as cgo
from cugraphops._backends.cuda.tuning import Tuning

NEVER = 2**30
PUSH = Tuning(max_blocks=3, pull_ratio=0, narrow_steps=1, push_cost=1, mark_cost=NEVER)
TUNINGS = {
    "push": PUSH,
    "pull": Tuning(
        max_blocks=2,
        pull_ratio=NEVER,
        pull_per_degree=NEVER,
        pull_share=NEVER,
        push_share=NEVER,
        push_cost=NEVER,
        mark_cost=NEVER,
        sweep_run=0,
    ),
    "alternating": Tuning(
        max_blocks=2,
        pull_ratio=NEVER,
        pull_per_degree=NEVER,
        pull_share=NEVER,
        push_share=1,
        packed_edges=0,
        push_cost=4,
        sweep_run=0,
        window_share=NEVER,
        window_edges=100,
    ),
    "mark": Tuning(max_blocks=2, push_cost=1, mark_cost=1, piece_shift=3, table_rounds=2),
    "narrow": replace(PUSH, max_blocks=5, narrow_steps=32),
    "spill": replace(
        PUSH,
        narrow_steps=32,
        local_queue=8,
        list_share=64,
        first_summaries=1,
        route_queue=1,
        route_listing=5,
        route_places=4,
        counted_levels=2,
    ),
    "hubs": replace(PUSH, piece_shift=1, segment_length=2, row_piece=6, push_cost=2, chain_depth=0),
    "prepared": Tuning(
        max_blocks=2,
        long_row=0,
        block_sources=1,
        block_nodes=0,
        block_growth=NEVER,
        block_degree=NEVER,
        block_share=1,
        block_levels=1,
        lane_levels=5,
        diagonal_entries=0,
        ranked_entries=0,
        halved_entries=0,
        cached_columns=2000,
        folded_leaves=0,
    ),
    "relaunch": Tuning(
        max_blocks=2,
        search_levels=3,
        lane_levels=1,
        block_nodes=0,
        block_share=8,
        block_growth=2,
        route_cycles=5000,
        route_places=23,
        stencil_rows=0,
    ),
    "portable": Tuning(max_blocks=2, portable=True),
}


def register(name):
    """A backend with these thresholds, under their name."""
    from cugraphops._backends.cuda.runtime import CudaBackend

    backend = CudaBackend(TUNINGS[name])
    cgo.register_backend(name, lambda: backend)
    return backend
