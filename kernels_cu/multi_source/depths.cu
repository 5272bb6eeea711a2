// Turns bit planes of depths into a matrix with a row per source. A thread takes one target, so
// that a warp writes neighbouring entries.
#include "multi_source/record.cuh"

namespace multi_source {
struct Depths {
  FIELDS(DepthsArgs);
};

struct Slots {
  FIELDS(SlotsArgs);
};

// Gives each target its row in the planes.
extern "C" __global__ void number_targets(const Slots job) {
  if (grid_rank() < job.count) job.slots[job.targets[grid_rank()]] = grid_rank();
}

extern "C" __global__ void unpack_depths(const __grid_constant__ Depths job) {
  int word = blockIdx.x % job.words;  // Blocks that read the same rows run together.
  i64 target = i64(blockIdx.x / job.words) * blockDim.x + threadIdx.x;
  if (target >= job.targets) return;
  unsigned stored[32] = {};
#pragma unroll 1
  for (int plane = 0; plane < job.depths.count; ++plane) {
    unsigned bits = job.depths.planes[plane][target * job.words + word];
#pragma unroll
    for (int bit = 0; bit < 32; ++bit) {
      if (bits & 1u << bit) stored[bit] |= 1u << plane;
    }
  }
#pragma unroll
  for (int bit = 0; bit < 32; ++bit) {
    i64 lane = 32 * word + bit;
    if (lane < job.lanes) __stcs(job.out + lane * job.targets + target, int(stored[bit] - 1));
  }
}
}  // namespace multi_source
