// Weakly connected components by union-find. As in Sutton, Ben-Nun and Barak's Afforest, a sample
// of each node's edges is joined first. Most of the other edges then cost one load and no atomic.
#include "union_find.cuh"

constexpr int SAMPLED_EDGES = 2;
// One thread must not walk a long chain alone. Its edge can wait until all have flattened that.
constexpr int SAMPLE_STEPS = 4;

struct WeakComponents {
  Graph graph;
  Tails tails;
  Sets sets;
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
    job.sets.join(node, job.graph.indices[edge], SAMPLE_STEPS);
  }
}

extern "C" __global__ void join_edges(const WeakComponents job) {
  for_crossing_edges(job.graph, job.tails, job.sets,
                     [&](int ours, int theirs, Offset) { job.sets.join(ours, theirs); });
}

extern "C" __global__ void flatten_sets(const WeakComponents job) {
  if (grid_rank() < job.graph.nodes) job.sets.flatten(grid_rank());
}
