// Adds a vector to an orthonormal basis, by passes of classical Gram-Schmidt.
//
// The first pass may cover only the latest rows, along which most of a Krylov vector lies. Passes
// over all rows follow until one takes away less than half of the squared length, which is Daniel,
// Gragg, Kaufman and Stewart's test. A block keeps one stretch of the entries throughout, and sums
// have one order.
#include "common/grid_barrier.cuh"
#include "vectors/numbers.cuh"

namespace vectors {
constexpr int MOST_PASSES = 4;
// Of the squared length. A smaller component is rounding error, so its row is not read again.
constexpr double NEGLIGIBLE = 0x1p-106;
constexpr int BATCH = 64 / sizeof(Value);  // Entries whose loads are all issued before any is used.
constexpr int WARPS = LARGE_BLOCK / WARP;

struct Basis {
  FIELDS(BasisArgs);

  __device__ Value entry(int k, i64 i) const { return widened(rows[k * length + i]); }
  __device__ Value& coefficient(int k) const { return coefficients[i64(row) * capacity + k]; }
  __device__ i64 begin() const { return blockIdx.x * stretch; }
  __device__ i64 end() const { return min(begin() + stretch, length); }
};

// One thread's part of a product, over every `stride`th entry from `i` on.
__device__ inline Value dot(const Stored* first, const Stored* second, i64 i, i64 end, int stride) {
  Value sum = 0;
  for (; i < end; i += BATCH * stride) {
    Stored firsts[BATCH] = {};
    Stored seconds[BATCH] = {};
#pragma unroll
    for (int b = 0; b < BATCH; ++b) {
      if (i + b * stride >= end) continue;
      firsts[b] = first[i + b * stride];
      seconds[b] = second[i + b * stride];
    }
#pragma unroll
    for (int b = 0; b < BATCH; ++b) sum = sum + conjugate(widened(firsts[b])) * widened(seconds[b]);
  }
  return sum;
}

// The block's shares of the vector's products with the rows from `first` on, and then with itself.
// A team of warps takes each row, since adding up across a warp costs as much as many entries.
__device__ inline void share_products(const Basis& job, const Stored* vector, int first) {
  __shared__ Value by_warp[WARPS];
  int warp = threadIdx.x / WARP;
  for (; first <= job.row; first += WARPS) {
    int count = min(WARPS, job.row + 1 - first);
    int team = WARPS / count;
    if (int k = first + warp / team; warp < count * team) {
      const Stored* row = k < job.row ? job.rows + k * job.length : vector;
      i64 start = job.begin() + threadIdx.x % (team * WARP);
      Value total = warp_total(dot(row, vector, start, job.end(), team * WARP));
      if (warp_rank() == 0) by_warp[warp] = total;
    }
    __syncthreads();
    if (threadIdx.x < count) {
      Value total = 0;
      for (int mate = 0; mate < team; ++mate) total = total + by_warp[threadIdx.x * team + mate];
      job.shares[i64(first + threadIdx.x) * gridDim.x + blockIdx.x] = total;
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
    if (k < job.row) job.coefficient(k) = job.coefficient(k) + sum;
  }
}

extern "C" __global__ void __launch_bounds__(LARGE_BLOCK) orthonormalise(const Basis job) {
  const Stored* vector = job.vector;
  Stored* result = job.rows + job.row * job.length;
  for (i64 k = grid_rank(); k < job.row; k += grid_size()) job.coefficient(k) = 0;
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
    for (i64 i = job.begin() + threadIdx.x; i < job.end(); i += LARGE_BLOCK) {
      Value left = widened(vector[i]);
      // Backwards, since the cache still holds the rows that were read last.
#pragma unroll 8
      for (int k = job.row - 1; k >= first; --k) {
        Value product = job.products[k];
        bool counts = !(real_part(conjugate(product) * product) < NEGLIGIBLE * before);
        left = left - product * (counts ? job.entry(k, i) : Value(0));
      }
      store(result[i], scale * left);
    }
    __syncthreads();
    if (!is_last) continue;
    if (grid_rank() == 0) job.coefficient(job.row) = is_orthogonal ? sqrt(after) : 0;
    return;
  }
}
}  // namespace vectors
