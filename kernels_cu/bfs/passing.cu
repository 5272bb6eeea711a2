// Packs whether each edge passes into a bit, for the pulls of search.cu.
#include "common/graph.cuh"

namespace bfs {
struct Passing {
  FIELDS(PassingArgs);
};

extern "C" __global__ void pack_passing(const Passing job) {
  constexpr int BATCH = 4;
  i64 first = grid_rank() / WARP * BATCH * WARP + warp_rank();
  unsigned kinds[BATCH];
#pragma unroll
  for (int i = 0; i < BATCH; ++i) {
    kinds[i] = first + i * WARP < job.edges ? job.graph.kinds[first + i * WARP] : 0;
  }
#pragma unroll
  for (int i = 0; i < BATCH; ++i) {
    unsigned word = __ballot_sync(WHOLE_WARP, kinds[i] & job.graph.allow);
    if (warp_rank() == 0 && first + i * WARP < job.edges) job.bits[first / WARP + i] = word;
  }
}
}  // namespace bfs
