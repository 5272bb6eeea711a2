// Sums up an array in place. Each block adds up its share, and then starts from those before it.
#include "common/grid_barrier.cuh"

namespace scans {
struct PrefixSums {
  FIELDS(PrefixSumsArgs);

  // One compilation serves both widths.
  __device__ i64 load(i64 place) const { return is_wide ? values[place] : narrow()[place]; }
  __device__ void store(i64 place, i64 value) const {
    if (is_wide) values[place] = value;
    if (!is_wide) narrow()[place] = value;
  }
  __device__ int* narrow() const { return reinterpret_cast<int*>(values); }
};

extern "C" __global__ void __launch_bounds__(LARGE_BLOCK) sum_prefixes(const PrefixSums job) {
  i64 warp = grid_rank() / WARP;
  i64 begin = warp * job.each;
  i64 end = min(begin + job.each, job.count);
  i64 sum = 0;
#pragma unroll 2
  for (i64 place = begin + warp_rank(); place < end; place += WARP) sum += job.load(place);
  __shared__ i64 by_warp[LARGE_BLOCK / WARP];
  sum = warp_sum(sum);
  if (warp_rank() == 0) by_warp[threadIdx.x / WARP] = sum;
  __syncthreads();
  sum = warp_sum(by_warp[warp_rank()]);
  if (threadIdx.x == 0) job.totals[blockIdx.x] = sum;
  grid_barrier();

  sum = warp_rank() < threadIdx.x / WARP ? by_warp[warp_rank()] : 0;
#pragma unroll 1
  for (int block = warp_rank(); block < blockIdx.x; block += WARP) sum += job.totals[block];
  sum = warp_sum(sum);
#pragma unroll 1
  for (i64 place = begin + warp_rank(); place - warp_rank() < end; place += WARP) {
    sum += warp_prefix_sum(place < end ? job.load(place) : 0);
    if (place < end) job.store(place, sum);
    sum = from_thread(sum, WARP - 1);
  }
}
}  // namespace scans
