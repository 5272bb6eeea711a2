// The barrier of a cooperative launch. <cooperative_groups.h> has one, but takes seconds to
// compile.
#pragma once
#include "common/warp.cuh"

// The driver gives each such launch a zeroed word: the second at the address in two registers.
// Every binary that uses cooperative groups has that place built in, so it cannot move.
__device__ inline unsigned* barrier_word() {
  unsigned high, low;
  asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
  return reinterpret_cast<unsigned*>(u64(high) << 32 | low) + 1;
}

// Of the first `blocks`, at a word that starts as zero. Their shares add up to 2^31, so the last
// one turns the top bit and clears the rest.
__device__ inline void team_barrier(unsigned* word, unsigned blocks) {
  __syncthreads();
  if (threadIdx.x == 0) {
    unsigned share = blockIdx.x ? 1 : (1u << 31) - blocks + 1;
    unsigned before, now;
    asm volatile("atom.release.gpu.add.u32 %0, [%1], %2;"
                 : "=r"(before)
                 : "l"(word), "r"(share)
                 : "memory");
    do {
      asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(now) : "l"(word) : "memory");
    } while (int(before ^ now) >= 0);
  }
  __syncthreads();
}

__device__ inline void grid_barrier() {
  team_barrier(barrier_word(), gridDim.x);
}
