// One stage of a solver's step, as _engines/vectors/tracing.py writes it: a PASS over the vectors'
// entries, which may add to SUMS sums, and then a FINISH of scalar statements.
//
// Each block posts its sums, and the first block waits for them all, adds them up in their order,
// and runs the finish. So the sums are the same on every run, and no block can still be reading a
// scalar that changes. A posted word is its own flag, which spares a counter and two fences.
#include "vectors/numbers.cuh"

namespace vectors {
constexpr int POSTED = SUMS > 0 ? SUMS : 1;
constexpr int WORDS = POSTED * sizeof(Value) / sizeof(u64);

struct Fused {
  FIELDS(FusedArgs);
};

// Adds each sum up over the block, into its first thread. The whole block calls it.
__device__ inline void add_up(Value (&sums)[POSTED]) {
  __shared__ Value parts[POSTED][BLOCK / WARP];
#pragma unroll
  for (int k = 0; k < POSTED; ++k) {
    Value total = warp_total(sums[k]);
    if (warp_rank() == 0) parts[k][threadIdx.x / WARP] = total;
  }
  __syncthreads();
  if (threadIdx.x > 0) return;
#pragma unroll
  for (int k = 0; k < POSTED; ++k) {
    sums[k] = 0;
    for (Value part : parts[k]) sums[k] = sums[k] + part;
  }
}

// A word is inverted, so that only a NaN would look empty, and that becomes another NaN.
__device__ inline void post(const Value (&sums)[POSTED], volatile u64* box) {
  u64 words[WORDS];
  memcpy(words, sums, sizeof(words));
#pragma unroll
  for (int w = 0; w < WORDS; ++w) box[w] = max(~words[w], 1ull);
}

// Waits for a block's sums, adds them to these, and leaves its box empty.
__device__ inline void collect(Value (&sums)[POSTED], volatile u64* box) {
  u64 words[WORDS];
  for (bool is_whole = false; !is_whole;) {
    is_whole = true;
#pragma unroll
    for (int w = 0; w < WORDS; ++w) is_whole &= (words[w] = ~box[w]) != ~0ull;
  }
#pragma unroll
  for (int w = 0; w < WORDS; ++w) box[w] = 0;
  Value parts[POSTED];
  memcpy(parts, words, sizeof(words));
#pragma unroll
  for (int k = 0; k < POSTED; ++k) sums[k] = sums[k] + parts[k];
}

extern "C" __global__ void __launch_bounds__(BLOCK) fused(const Fused job) {
  double& stop_code = job.scalars[0].re;
  if (stop_code != 0) return;
  Value sums[POSTED] = {};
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

  if (blockIdx.x > 0) {
    add_up(sums);
    if (threadIdx.x == 0) post(sums, job.boxes + blockIdx.x * WORDS);
    return;
  }
  for (int block = threadIdx.x + 1; block < gridDim.x; block += BLOCK) {
    collect(sums, job.boxes + block * WORDS);
  }
  add_up(sums);
  if (threadIdx.x > 0) return;
  [[maybe_unused]] auto real = [&](int slot) -> double& { return job.scalars[slot].re; };
  [[maybe_unused]] auto complex = [&](int slot) -> Complex& { return job.scalars[slot]; };
  FINISH
}
}  // namespace vectors
