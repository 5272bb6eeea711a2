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

// Takes in a column's new bits, and returns those that go on.
__device__ Bits settle(const Lanes& lanes, int level, int node, int word, Offset exits, Bits seen,
                       Bits fresh, Arrivals& arrivals) {
  i64 cell = lanes.at(node, word);
  Bits onward = arrivals.settle(node, word, fresh, exits);
  if (!lanes.pulls_whole(node) && fresh.any()) column_at(lanes.seen, cell) = seen | fresh;
  column_at(lanes.frontier(level + 1), cell) = lanes.pulls_whole(node) ? seen | fresh : onward;
  return onward;
}

// In a sweep, a thread takes a run of consecutive nodes, and hands each one's gains on to the next.
// So a level covers a whole stretch of straight-line code. After a mark, what a row would pull is
// already in its place in the next frontier.
template <bool SWEEPING>
__device__ void pull_rows(const Lanes& lanes, Level level, const unsigned* live, int direction,
                          bool is_marked, Arrivals& arrivals) {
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
      Bits& next = column_at(lanes.frontier(level.number + 1), lanes.at(node, word));
      Bits seen = lanes.seen_by(level, node, word);
      Range row = lanes.incoming.row(node);
      Offset exits = lanes.exits(node).size();
      Range first = row.first(lanes.segments.length);
      Bits wanted = column_at(live, word % LIVE_WORDS).without(seen);
      Bits fresh =
          is_marked ? next.without(seen) : pull(lanes, level.number, first, word, wanted, early);
      if (wanted.without(fresh).any()) arrivals.pulled += row.size();
      if (!is_marked && first.end < row.end) {
        next = fresh;  // It waits for the rest of the row.
        continue;
      }
      Bits onward = settle(lanes, level.number, node, word, exits, seen, fresh, arrivals);
      still_live = still_live | onward;
      if (SWEEPING) early = {int(node), onward};
    }
    arrivals.add_live(word, still_live);
  });
}

// Adds what the rest of each long row brings to the next frontier, for settle_segments to take in.
__device__ void pull_segments(const Lanes& lanes, Level level, const unsigned* live) {
  for_my_column(lanes.columns(), [&](int column, unsigned segment, unsigned stride) {
    int word = column * VECTOR;
    for (; segment < lanes.segments.count; segment += stride) {
      int node = lanes.segments.nodes[segment];
      unsigned* next = lanes.frontier(level.number + 1) + lanes.at(node, word);
      // Other pieces may be adding to `next`. Missing their bits only costs an early stop.
      Bits known = lanes.seen_by(level, node, word) | column_at(next, 0);
      Bits wanted = column_at(live, word % LIVE_WORDS).without(known);
      Range edges = lanes.segments.edges(lanes.incoming, segment);
      pull(lanes, level.number, edges, word, wanted).add_to(next);
    }
  });
}

// The first segment of each long row acts for the row.
__device__ void settle_segments(const Lanes& lanes, Level level, Arrivals& arrivals) {
  for_my_column(lanes.columns(), [&](int column, unsigned segment, unsigned stride) {
    int word = column * VECTOR;
    Bits still_live{};
    for (; segment < lanes.segments.count; segment += stride) {
      int node = lanes.segments.nodes[segment];
      if (segment > 0 && lanes.segments.nodes[segment - 1] == node) continue;
      Bits seen = lanes.seen_by(level, node, word);
      Bits fresh = column_at(lanes.frontier(level.number + 1), lanes.at(node, word)).without(seen);
      still_live = still_live | settle(lanes, level.number, node, word, lanes.exits(node).size(),
                                       seen, fresh, arrivals);
    }
    arrivals.add_live(word, still_live);
  });
}
}  // namespace multi_source
