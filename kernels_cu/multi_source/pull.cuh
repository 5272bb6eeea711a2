// Dense levels of lanes.cu: each row gathers whole columns from its in-neighbours.
#pragma once
#include "multi_source/arrivals.cuh"

namespace multi_source {
// Bits that a node gained earlier in this very level.
struct Early {
  int node = NO_NODE;
  Bits bits{};
};

// The bits of `wanted` that a range of in-edges brings from the frontier, or from `early`.
__device__ Bits pull(const Lanes& lanes, int level, Range range, int word, Bits wanted,
                     Early early = {}) {
  const unsigned* frontier = lanes.frontier(level) + word;
  auto load = [&](int node) {
    Bits bits = column_at(frontier, lanes.at(node, 0));
    return node == early.node ? bits | early.bits : bits;
  };
  auto enough = [&](Bits bits) { return !wanted.without(bits).any(); };
  return wanted.without(wanted.without(gather<2>(lanes.incoming, range, load, enough)));
}

// 1 or -1 if, in a sample, many more nodes lead to the next one than to the previous one, or the
// other way round. Else 0. The whole block calls it, and every block takes the same sample.
__device__ int sweep_direction(const Lanes& lanes) {
  constexpr int EDGES = 4;
  const Graph& graph = lanes.outgoing;
  if (EXACT || i64(graph.nodes) * lanes.columns() < lanes.sweep_run * grid_size()) return 0;
  int node = __umulhi(threadIdx.x * 0x9e3779b9u, graph.nodes);  // Spread by the golden ratio.
  int heads[EDGES];
  graph.follow(graph.row(node), 0, 1, heads);
  int lead = 0;
  for (int head : heads) lead += head != NO_NODE && abs(head - node) == 1 ? head - node : 0;
  int majority = __syncthreads_count(lead > 0) - __syncthreads_count(lead < 0);
  return abs(majority) < LARGE_BLOCK / 4 ? 0 : majority > 0 ? 1 : -1;
}

// In a SWEEP, a thread takes a run of consecutive nodes, and hands each one's gains on to the next.
// So a level covers a whole stretch of straight-line code. After a MARK, what a row would pull is
// already in its place in the next frontier.
template <Mode MODE>
__device__ void pull_rows(const Lanes& lanes, int level, const unsigned* live, int direction,
                          Arrivals& arrivals) {
  constexpr bool SWEEPING = MODE == SWEEP;
  for_my_column(lanes.columns(), [&](int column, unsigned node, unsigned stride) {
    int word = column * VECTOR;
    unsigned nodes = lanes.outgoing.nodes;
    unsigned left = (nodes + stride - 1) / stride;
    if (SWEEPING) {
      node = direction > 0 ? node * left : nodes - 1 - node * left;
      stride = direction;
    }
    Bits still_live{};
    Early early;
    for (; node < nodes && (!SWEEPING || left--); node += stride) {
      i64 cell = lanes.at(node, word);
      Bits seen = column_at(lanes.seen, cell);
      Range row = lanes.incoming.row(node);
      Offset exits = lanes.exits(node).size();
      Bits wanted = column_at(live, word % LIVE_WORDS).without(seen);
      Bits fresh = MODE == MARK
                       ? column_at(lanes.frontier(level + 1), cell).without(seen)
                       : pull(lanes, level, row.first(lanes.segments.length), word, wanted, early);
      if (wanted.without(fresh).any()) arrivals.pulled += row.size();
      if (fresh.any()) column_at(lanes.seen, cell) = seen | fresh;
      Bits onward = arrivals.settle(node, word, fresh, exits);
      column_at(lanes.frontier(level + 1), cell) = onward;
      still_live = still_live | onward;
      if (SWEEPING) early = {int(node), onward};
    }
    arrivals.add_live(word, still_live);
  });
}

// Leaves what the rest of each long row brings in the next frontier, for settle_segments to take
// in.
__device__ void pull_segments(const Lanes& lanes, int level, const unsigned* live) {
  unsigned* next = lanes.frontier(level + 1);
  for_my_column(lanes.columns(), [&](int column, unsigned segment, unsigned stride) {
    int word = column * VECTOR;
    for (; segment < lanes.segments.count; segment += stride) {
      i64 cell = lanes.at(lanes.segments.nodes[segment], word);
      // Other pieces may be adding to `next`. Missing their bits only costs an early stop.
      Bits known = column_at(lanes.seen, cell) | column_at(next, cell);
      Bits wanted = column_at(live, word % LIVE_WORDS).without(known);
      pull(lanes, level, lanes.segments.edges(lanes.incoming, segment), word, wanted)
          .add_to(next + cell);
    }
  });
}

// The first segment of each long row acts for the row.
__device__ void settle_segments(const Lanes& lanes, int level, Arrivals& arrivals) {
  for_my_column(lanes.columns(), [&](int column, unsigned segment, unsigned stride) {
    int word = column * VECTOR;
    Bits still_live{};
    for (; segment < lanes.segments.count; segment += stride) {
      int node = lanes.segments.nodes[segment];
      if (segment == 0 || lanes.segments.nodes[segment - 1] != node) {
        Bits& seen = column_at(lanes.seen, lanes.at(node, word));
        Bits& next = column_at(lanes.frontier(level + 1), lanes.at(node, word));
        Bits brought = next;
        Bits fresh = brought.without(seen);
        Bits onward = arrivals.settle(node, word, fresh, lanes.exits(node).size());
        seen = seen | fresh;
        next = brought.without(fresh) | onward;
        still_live = still_live | onward;
      }
    }
    arrivals.add_live(word, still_live);
  });
}
}  // namespace multi_source
