// Purdom's transitive closure: each component's row of bits takes in its successors' rows.
//
// A block owns 32 words of every row, so the levels of the acyclic graph need no grid barrier, and
// depth costs little. Its warps share a level's rows.
#include "common/warp.cuh"

namespace relations {
struct Closure {
  FIELDS(ClosureArgs);
};

extern "C" __global__ void __launch_bounds__(LARGE_BLOCK) close_rows(const Closure job) {
  u64* column = job.rows + i64(blockIdx.x) * WARP + warp_rank();
  u64 pairs = 0;
  for (int level = job.level; level < job.stop; ++level) {
    i64 place = job.level_starts[level] + threadIdx.x / WARP;
    for (int end = job.level_starts[level + 1]; place < end; place += LARGE_BLOCK / WARP) {
      int row = job.order[place];
      int last = job.indptr[row + 1];
      u64 bits = column[row * job.words];
#pragma unroll 8
      for (int edge = job.indptr[row]; edge < last; ++edge) {
        bits |= column[job.successors[edge] * job.words];
      }
      column[row * job.words] = bits;
      pairs += u64(job.sizes[row]) * __popcll(bits);
    }
    __syncthreads();
  }
  pairs = warp_sum(pairs);
  if (warp_rank() == 0) atomicAdd(job.pairs, pairs);
}
}  // namespace relations
