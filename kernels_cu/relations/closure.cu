// Purdom's transitive closure: each component's row of bits takes in its successors' rows.
//
// A block owns 32 words of every row, so the levels of the acyclic graph need no grid barrier, and
// depth costs little. Its warps share a level's rows.
#include "common/warp.cuh"

namespace relations {
constexpr int NO_ROW = -1;

struct RowNumbers {
  FIELDS(RowNumbersArgs);
};

// A prefix sum of `before` comes between these two.
extern "C" __global__ void mark_rows(const RowNumbers job) {
  if (grid_rank() < job.n_edges) job.before[job.smallest[job.tails[grid_rank()]] + 1] = 1;
}

extern "C" __global__ void number_rows(const RowNumbers job) {
  if (grid_rank() >= job.nodes) return;
  const int* before = job.before + job.smallest[grid_rank()];
  job.row_of[grid_rank()] = before[0] < before[1] ? before[0] : NO_ROW;
}

struct Seeds {
  FIELDS(SeedsArgs);
};

extern "C" __global__ void seed_rows(const Seeds job) {
  if (grid_rank() >= job.n_edges) return;
  int head = job.heads[grid_rank()];
  int row = job.row_of[job.tails[grid_rank()]];
  int next = job.row_of[head];
  atomicOr(job.rows + row * job.words + head / 64, 1ull << head % 64);
  if (next != NO_ROW && next != row)
    job.links[atomicAdd(job.n_links, 1ull)] = i64(row) << 32 | next;
}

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
