// Weakly connected components by union-find. As in Sutton, Ben-Nun and Barak's Afforest, a sample
// of each node's edges is joined first. Most of the other edges then cost one load and no atomic.
#include "components/union_find.cuh"

namespace components {
constexpr int SAMPLED_EDGES = 2;

struct WeakComponents {
  FIELDS(WeakComponentsArgs);
};

// Each node goes under its first neighbour if that is smaller, which needs no atomic.
extern "C" __global__ void start_sets(const WeakComponents job) {
  if (grid_rank() >= job.graph.nodes) return;
  int node = grid_rank();
  Range row = job.graph.row(node);
  job.sets.parents[node] = row.size() ? min(node, job.graph.indices[row.begin]) : node;
}

extern "C" __global__ void join_samples(const WeakComponents job) {
  if (grid_rank() >= job.graph.nodes) return;
  int node = grid_rank();
  Range sample = job.graph.row(node).first(SAMPLED_EDGES);
  for (Offset edge = sample.begin; edge < sample.end; ++edge) {
    job.sets.join(node, job.graph.indices[edge], job.sample_steps);
  }
}

// The set that the middle edge leads to is likely to be the one with most edges.
extern "C" __global__ void mark_giant(const WeakComponents job) {
  const int* roots = job.sets.parents;
  int root = roots[job.graph.indices[job.graph.indptr[job.graph.nodes] / 2]];
  i64 node = grid_rank();
  unsigned outside = __ballot_sync(WHOLE_WARP, node < job.graph.nodes && roots[node] != root);
  if (node >= job.graph.nodes || warp_rank() > 0) return;
  job.giant.members[node / 32] = ~outside;
  if (outside && !*job.giant.is_partial) *job.giant.is_partial = 1;
}

extern "C" __global__ void join_edges(const WeakComponents job) {
  if (job.giant.members && !*job.giant.is_partial) return;
  auto join = [&](int ours, int theirs, Offset) { job.sets.join(ours, theirs); };
  for_crossing_edges(job.graph, job.segments, job.sets, join, job.giant);
}

extern "C" __global__ void flatten_sets(const WeakComponents job) {
  if (grid_rank() < job.graph.nodes) job.sets.flatten(grid_rank());
}
}  // namespace components
