// Adds a vector to an orthonormal basis, by passes of classical Gram-Schmidt.
//
// The first pass may cover only the latest rows, along which most of a Krylov vector lies. Passes
// over all rows follow until one takes away less than half of the squared length, which is Daniel,
// Gragg, Kaufman and Stewart's test. A thread keeps its entries throughout, and sums have one
// order.
#include "common/grid_barrier.cuh"
#include "vectors/numbers.cuh"

namespace vectors {
constexpr int MOST_PASSES = 4;
constexpr int GROUP = 64 / sizeof(Value);  // Rows whose loads are all issued before any is used.
constexpr int TILE = 64;                   // Rows between two barriers of the block.
constexpr int WARPS = LARGE_BLOCK / WARP;

struct Basis {
  FIELDS(BasisArgs);

  __device__ Value entry(int k, i64 i) const { return widened(rows[k * length + i]); }
};

// The block's shares of the vector's products with the rows from `first` on, and then with itself.
__device__ inline void share_products(const Basis& job, const Stored* vector, int first) {
  __shared__ Value by_warp[TILE][WARPS];
  for (int tile = first; tile <= job.row; tile += TILE) {
    int count = min(TILE, job.row + 1 - tile);
    for (int group = 0; group < count; group += GROUP) {
      Value sums[GROUP] = {};
      for (i64 i = grid_rank(); i < job.length; i += grid_size()) {
        Value own = widened(vector[i]);
        Value others[GROUP];
#pragma unroll
        for (int g = 0; g < GROUP; ++g) {
          others[g] = tile + group + g < job.row ? job.entry(tile + group + g, i) : own;
        }
#pragma unroll
        for (int g = 0; g < GROUP; ++g) sums[g] = sums[g] + conjugate(others[g]) * own;
      }
#pragma unroll
      for (int g = 0; g < GROUP; ++g) {
        if (group + g >= count) break;
        Value total = warp_total(sums[g]);
        if (warp_rank() == 0) by_warp[group + g][threadIdx.x / WARP] = total;
      }
    }
    __syncthreads();
    for (int k = threadIdx.x / WARP; k < count; k += WARPS) {
      Value total = warp_total(by_warp[k][warp_rank()]);
      if (warp_rank() == 0) job.shares[i64(tile + k) * gridDim.x + blockIdx.x] = total;
    }
    __syncthreads();
  }
}

__device__ inline void add_up_products(const Basis& job, int first) {
  for (int k = first + grid_warp(); k <= job.row; k += grid_warps()) {
    Value sum = 0;
    for (int block = warp_rank(); block < gridDim.x; block += WARP) {
      sum = sum + job.shares[i64(k) * gridDim.x + block];
    }
    sum = warp_total(sum);
    if (warp_rank() > 0) continue;
    job.products[k] = sum;
    if (k < job.row) job.coefficients[k] = job.coefficients[k] + sum;
  }
}

extern "C" __global__ void __launch_bounds__(LARGE_BLOCK) orthonormalise(const Basis job) {
  const Stored* vector = job.vector;
  Stored* result = job.rows + job.row * job.length;
  for (i64 k = grid_rank(); k < job.row; k += grid_size()) job.coefficients[k] = 0;
  for (int pass = 1, first = job.first;; ++pass, first = 0, vector = result) {
    share_products(job, vector, first);
    grid_barrier();
    add_up_products(job, first);
    grid_barrier();

    Value taken = 0;
    for (int k = first + warp_rank(); k < job.row; k += WARP) {
      taken = taken + conjugate(job.products[k]) * job.products[k];
    }
    double before = real_part(job.products[job.row]);
    double after = before - real_part(warp_total(taken));
    bool is_orthogonal = first == 0 && after > before / 2;
    bool is_last = is_orthogonal || pass == MOST_PASSES;
    double scale = is_orthogonal ? 1 / sqrt(after) : is_last ? 0 : 1;
    for (i64 i = grid_rank(); i < job.length; i += grid_size()) {
      Value left = widened(vector[i]);
      // Backwards, since the cache still holds the rows that were read last.
#pragma unroll 8
      for (int k = job.row - 1; k >= first; --k) left = left - job.products[k] * job.entry(k, i);
      store(result[i], scale * left);
    }
    if (!is_last) continue;
    if (grid_rank() == 0) job.coefficients[job.row] = is_orthogonal ? sqrt(after) : 0;
    return;
  }
}
}  // namespace vectors
