// Reverses a graph's edges by counting sort, in no more memory than the result takes. Atomics hand
// out the slots, so the order within a row varies between runs; no traversal's result depends on
// it.
#include "graph.cuh"

struct Transpose {
  Graph graph;
  Offset edges;
  Offset* cursors;  // Per node: its in-degree when counting, its next free slot when placing.
  int* indices;
  unsigned* kinds;  // Null if the graph has none.
};

extern "C" __global__ void count_in_edges(const Transpose job) {
  i64 edge = grid_rank();
  if (edge < job.edges) atomicAdd(job.cursors + job.graph.indices[edge], 1);
}

extern "C" __global__ void place_in_edges(const Transpose job) {
  i64 edge = grid_rank();
  if (edge >= job.edges) return;
  int tail = 0;  // The last row that starts at or before the edge.
  for (int beyond = job.graph.nodes; beyond - tail > 1;) {
    int middle = tail + (beyond - tail) / 2;
    if (job.graph.indptr[middle] <= edge) {
      tail = middle;
    } else {
      beyond = middle;
    }
  }
  Offset slot = atomicAdd(job.cursors + job.graph.indices[edge], 1);
  job.indices[slot] = tail;
  if (job.kinds) job.kinds[slot] = job.graph.kinds[edge];
}
