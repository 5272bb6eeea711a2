// One stage of a solver's step, as _engines/vectors/tracing.py writes it: a PASS over the vectors'
// entries, which may add to SUMS sums, and then a FINISH of scalar statements.
//
// The last block to end its pass adds up the blocks' sums, in their order, and runs the finish. So
// the sums are the same on every run, and no block can still be reading a scalar that changes.
#include "vectors/numbers.cuh"

namespace vectors {
struct Fused {
  FIELDS(FusedArgs);
};

// Adds each sum up over the block, into its first thread. The whole block calls it.
__device__ inline void add_up(Value (&sums)[SUMS + 1]) {
  __shared__ Value parts[SUMS + 1][BLOCK / WARP];
#pragma unroll
  for (int k = 0; k != SUMS; ++k) {
    Value total = warp_total(sums[k]);
    if (warp_rank() == 0) parts[k][threadIdx.x / WARP] = total;
  }
  __syncthreads();
  if (threadIdx.x > 0) return;
#pragma unroll
  for (int k = 0; k != SUMS; ++k) {
    sums[k] = 0;
    for (Value part : parts[k]) sums[k] = sums[k] + part;
  }
}

// Past the nearest cache, which other blocks' writes do not reach.
__device__ inline Value partial_sum(const Complex& place) {
  double2 pair = __ldcg(reinterpret_cast<const double2*>(&place));
  Value part;
  memcpy(&part, &pair, sizeof(Value));
  return part;
}

extern "C" __global__ void __launch_bounds__(BLOCK) fused(const Fused job) {
  double& stop_code = job.scalars[0].re;
  if (stop_code != 0) return;
  Value sums[SUMS + 1] = {};
  {
    // Read as constants, so that they stay in registers.
    [[maybe_unused]] auto real = [&](int slot) { return __ldg(&job.scalars[slot].re); };
    [[maybe_unused]] auto complex = [&](int slot) {
      return Complex(__ldg(&job.scalars[slot].re), __ldg(&job.scalars[slot].im));
    };
    for (i64 i = grid_rank(); i < job.length; i += grid_size()) {
      PASS
    }
  }
  if (!FINISHES) return;

  add_up(sums);
  bool is_last = false;
  if (threadIdx.x == 0) {
#pragma unroll
    for (int k = 0; k != SUMS; ++k) job.partials[k * gridDim.x + blockIdx.x] = sums[k];
    __threadfence();
    is_last = atomicInc(job.ended, gridDim.x - 1) == gridDim.x - 1;
    if (is_last) __threadfence();
  }
  if (!__syncthreads_or(is_last)) return;

#pragma unroll
  for (int k = 0; k != SUMS; ++k) {
    sums[k] = 0;
#pragma unroll 4
    for (int block = threadIdx.x; block < gridDim.x; block += BLOCK) {
      sums[k] = sums[k] + partial_sum(job.partials[k * gridDim.x + block]);
    }
  }
  add_up(sums);
  if (threadIdx.x > 0) return;
  [[maybe_unused]] auto real = [&](int slot) -> double& { return job.scalars[slot].re; };
  [[maybe_unused]] auto complex = [&](int slot) -> Complex& { return job.scalars[slot]; };
  FINISH
}
}  // namespace vectors
