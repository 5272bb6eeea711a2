"""The thresholds that choose among the kernels' modes. Tests change them to force each mode."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    long_row: int = 8  # The mean degree from which passes over edges outweigh those over nodes.
    hub_degree: int = 16  # A column is hot if it is used this many times as often as the mean.
    portable: bool = False  # Take the oldest cards' paths.
    max_blocks: int = 1 << 30  # A persistent kernel has a block per multiprocessor, up to this.
    local_queue: int = 2048  # The most that a block queues in shared memory, if that many fit.
    narrow_steps: int = 32  # The most levels between two grid barriers.
    piece_shift: int = 7  # A push cuts a hub into pieces of 2**this edges.
    segment_length: int = 32  # A pull of rows cuts a hub into segments of so many edges, up to 32.
    row_piece: int = 64  # A product cuts long rows into pieces of about this length, up to 127.

    # One set of sources.
    search_levels: int = 1 << 14  # The most in a launch, which pacing.py cuts on a slow card.
    pull_ratio: int = 14  # Pull from a frontier that has, or should get, 1/this of the edges left,
    pull_share: int = 32  # and more edges than 1/this of the nodes.
    pull_per_degree: int = 4  # Caps `pull_ratio`, since a short row gains little by stopping early.
    push_share: int = 64  # Push again once a shrinking frontier is under 1/this of the nodes.
    packed_edges: int = 1 << 23  # From so many on, a pull reads a bit for whether each passes.
    thin_share: int = 6  # In an order, 1/this of the blocks take a thin frontier.

    # Many lanes.
    lane_levels: int = 512  # The most in a launch.
    push_cost: int = 24  # Of pushing a word along an edge, in columns pulled along one.
    mark_cost: int = 4  # The same, for a word that is only marked, before a pass over all rows.
    list_share: int = 4  # The worklists hold 1/this of the words, and at least `local_queue` each.
    sweep_run: int = 8  # Sweep only if each thread gets this many nodes in a row.

    # A block to each source.
    block_sources: int = 4  # Fewer leave too much of the card idle.
    block_degree: int = 32  # The longest row that a graph may have.
    block_nodes: int = 1 << 17  # In a smaller graph, even a mesh's frontiers overlap.
    block_share: int = 64  # Give up on a frontier above 1/this of the nodes,
    block_growth: int = 64  # or above this many for each level so far.
    block_levels: int = 32  # Of the first launch. They grow slowly, since giving up wastes one.

    # Products.
    stencil_rows: int = 1 << 12  # Look for few different rows from this many on,
    diagonal_entries: int = 1 << 20  # for few diagonals from this many entries,
    ranked_entries: int = 1 << 23  # and for hot columns or narrow pieces from this many.
    halved_entries: int = 1 << 22  # From so many on, store half of each double if that is exact.
    cached_columns: int = 1 << 15  # The entries of x that a multiprocessor's cache holds.

    # Weighted paths.
    window_share: int = 2  # Widen a window that expands fewer edges than 1/this of the cells,
    window_edges: int = 1 << 18  # or than this.
    window_slack: int = 4  # Narrow one that expands this many times as many.

    # Weighted searches with a block to each source.
    route_cycles: int = 1 << 28  # Of the card's clock in a launch: about a sixth of a second.
    route_queue: int = 1 << 16  # A queue at first holds so many nodes, and a sixteenth of all.
    route_places: int = 1 << 15  # Of the hash table that a search with a limit tries first.
    route_listing: int = 1 << 22  # The nodes that a launch may list.

    # Betweenness.
    counted_levels: int = 32  # In a deeper graph each source gets a block. More could overflow.
    folded_leaves: int = 2048  # Without weights, folding fewer costs more than their searches.

    # Path languages.
    table_rounds: int = 1 << 14  # Give up after these, and some more in a large product.
    first_summaries: int = 1 << 22  # With more, the tabulation starts afresh with more room.

    # Strong components.
    chain_depth: int = 4  # Cut the graph first if it is deeper than this many roots of its nodes.
