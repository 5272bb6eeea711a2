// One round of Boruvka's method: each tree picks its least edge out, by weight and then position,
// and the picks are joined. That order is total, so the forest is the one that Kruskal's finds.
//
// One pass finds each tree's least weight, and another the first edge of that weight. Weights with
// few digits, such as small whole numbers, leave room for the position, and need just one.
#include "components/union_find.cuh"

namespace components {
constexpr u64 NO_PICK = ~0ull;

struct SpanningForest {
  FIELDS(SpanningForestArgs);
};

// Sorts as NumPy sorts the weights: both zeros alike, and every NaN last.
__device__ u64 sort_key(double weight) {
  if (weight != weight) return NO_PICK - 1;
  u64 bits = __double_as_longlong(weight == 0 ? 0.0 : weight);
  return bits >> 63 ? ~bits : bits | 1ull << 63;
}

extern "C" __global__ void check_room(const SpanningForest job) {
  u64 digits = 0;
  for (i64 edge = grid_rank(); edge < job.graph.indptr[job.graph.nodes]; edge += grid_size()) {
    digits |= __double_as_longlong(job.weights[edge]);
  }
  if (digits & job.position_mask && !*job.crowded) *job.crowded = 1;
}

extern "C" __global__ void start_round(const SpanningForest job) {
  if (grid_rank() >= job.graph.nodes) return;
  int node = grid_rank();
  job.sets.flatten(node);
  job.lightest[node] = job.picks[node] = NO_PICK;
}

extern "C" __global__ void find_lightest(const SpanningForest job) {
  for_crossing_edges(job.graph, job.segments, job.sets, [&](int ours, int theirs, Offset edge) {
    u64 key = (sort_key(job.weights[edge]) & ~job.position_mask) | (edge & job.position_mask);
    lower(job.lightest + ours, key);
    lower(job.lightest + theirs, key);
  });
}

extern "C" __global__ void pick_edges(const SpanningForest job) {
  for_crossing_edges(job.graph, job.segments, job.sets, [&](int ours, int theirs, Offset edge) {
    u64 key = sort_key(job.weights[edge]);
    if (key == __ldg(job.lightest + ours)) lower(job.picks + ours, u64(edge));
    if (key == __ldg(job.lightest + theirs)) lower(job.picks + theirs, u64(edge));
  });
}

// The picks hold no cycle, so a join fails only where both trees picked the same edge.
extern "C" __global__ void join_picks(const SpanningForest job) {
  if (grid_rank() >= job.graph.nodes) return;
  u64 pick = job.picks[grid_rank()];
  if (pick == NO_PICK) return;
  if (job.position_mask) pick &= job.position_mask;
  int former_root = job.sets.join(job.graph.tail_of(pick), job.graph.indices[pick]);
  if (former_root == NO_NODE) return;
  job.taken[former_root] = pick;
  if (!*job.joined) *job.joined = 1;
}
}  // namespace components
