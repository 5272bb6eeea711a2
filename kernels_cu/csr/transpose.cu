// Reverses a graph's edges by counting sort, in no more memory than the result takes. Atomics hand
// out the slots, so the order within a row varies between runs; no traversal's result depends on
// it.
#include "common/graph.cuh"

namespace csr {
struct Transpose {
  FIELDS(TransposeArgs);
};

extern "C" __global__ void count_in_edges(const Transpose job) {
  i64 edge = grid_rank();
  if (edge < job.edges) atomicAdd(job.cursors + job.graph.indices[edge], Count(1));
}

extern "C" __global__ void place_in_edges(const Transpose job) {
  i64 edge = grid_rank();
  if (edge >= job.edges) return;
  int tail = job.graph.tail_of(edge);
  Offset slot = atomicAdd(job.cursors + job.graph.indices[edge], Count(1));
  job.indices[slot] = tail;
  if (job.kinds) job.kinds[slot] = job.graph.kinds[edge];
}
}  // namespace csr
