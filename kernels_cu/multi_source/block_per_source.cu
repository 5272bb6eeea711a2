// Searches from many sources with a block to each, for roads and meshes. Their frontiers are too
// thin to share the words of lanes.cu, and here a level needs only a barrier within the block.
#include "common/graph.cuh"

namespace multi_source {
struct BlockSearch {
  FIELDS(BlockSearchArgs);

  __device__ int* queue(int level) const {
    return queues + (2 * i64(blockIdx.x) + level % 2) * capacity;
  }

  // Sets the node's bit, and returns a word in which it is as it was.
  __device__ unsigned claim(int node) const {
    unsigned* word = seen + blockIdx.x * ((i64(graph.nodes) + 31) / 32) + (node >> 5);
    unsigned bit = 1u << (node & 31);
    return *word & bit ? bit : atomicOr(word, bit);
  }

  __device__ void arrive(int node, int level, int place) const {
    if (place < capacity) queue(level)[place] = node;
    if (!depths) return;
    int slot = slots ? __ldg(slots + node) : node;
    if (slot >= 0) depths[i64(blockIdx.x) * targets + slot] = level;
  }

  __device__ void count(int reached, int size) const {
    if (counts && threadIdx.x == 0) counts[i64(reached - level) * lanes + blockIdx.x] = size;
  }
};

__device__ void leave(const BlockSearch& job, int node, int level, int* next_size) {
  constexpr int BATCH = 4;
  Range row = job.graph.row(node);
  if (job.barriers && job.barriers[node]) return;
  for (int position = 0; position < row.size(); position += BATCH) {
    int heads[BATCH];
    unsigned before[BATCH];
    job.graph.follow(row, position, 1, heads);
#pragma unroll
    for (int i = 0; i < BATCH; ++i) before[i] = heads[i] == NO_NODE ? ~0u : job.claim(heads[i]);
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      if (~before[i] >> (heads[i] & 31) & 1) {
        job.arrive(heads[i], level + 1, atomicAdd(next_size, 1));
      }
    }
  }
}

extern "C" __global__ void __launch_bounds__(LARGE_BLOCK, RESIDENT_THREADS / LARGE_BLOCK)
    search_by_block(const __grid_constant__ BlockSearch job) {
  __shared__ int sizes[3];  // They rotate as the tallies of Phases do, for the same reason.
  int size = job.level ? job.sizes[blockIdx.x] : 1;
  if (threadIdx.x < 3) sizes[threadIdx.x] = 0;
  if (job.level == 0 && threadIdx.x == 0) {
    job.claim(job.sources[blockIdx.x]);
    job.arrive(job.sources[blockIdx.x], 0, 0);
    job.count(0, 1);
  }
  __syncthreads();
  for (int level = job.level; level < job.stop && 0 < size && size <= job.capacity; ++level) {
    if (threadIdx.x == 0) sizes[(level + 1) % 3] = 0;
    for (int i = threadIdx.x; i < size; i += LARGE_BLOCK) {
      leave(job, job.queue(level)[i], level, sizes + level % 3);
    }
    __syncthreads();
    size = sizes[level % 3];
    job.count(level + 1, size);
    if (size / job.growth - 4 > level) size = job.capacity + 1;
  }
  if (threadIdx.x == 0) job.sizes[blockIdx.x] = size;
}
}  // namespace multi_source
