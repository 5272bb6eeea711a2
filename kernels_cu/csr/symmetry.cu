// Whether each edge has a reverse of the same weight. One launch puts the edges in a hash table,
// where equal ones share a slot, and a second looks their reverses up.
#include "common/graph.cuh"

namespace csr {
struct Reverses {
  FIELDS(ReversesArgs);

  // The bits of a part of a weight. The two zeros are the same.
  __device__ u64 bits(Offset edge, int part) const {
    const unsigned char* place = weights + (i64(edge) * parts + part) * part_bytes;
    u64 found = part_bytes == 8   ? *reinterpret_cast<const u64*>(place)
                : part_bytes == 4 ? *reinterpret_cast<const unsigned*>(place)
                : part_bytes == 2 ? *reinterpret_cast<const unsigned short*>(place)
                                  : *place;
    return is_float && found == 1ull << (8 * part_bytes - 1) ? 0 : found;
  }
};

__device__ inline u64 mixed(u64 state, u64 more) {
  state = (state ^ more) * 0x9e3779b97f4a7c15ull;
  return (state ^ state >> 32) * 0xbf58476d1ce4e5b9ull;
}

extern "C" __global__ void match_reverses(const Reverses job) {
  i64 edge = grid_rank();
  if (edge >= job.edges || *job.is_lacking) return;
  const int* heads = job.graph.indices;
  int tail = job.is_looking ? heads[edge] : job.tails[edge];
  int head = job.is_looking ? job.tails[edge] : heads[edge];
  u64 real = job.parts > 0 ? job.bits(edge, 0) : 0;
  u64 imaginary = job.parts > 1 ? job.bits(edge, 1) : 0;
  u64 hash = mixed(mixed(mixed(0, u64(tail) << 32 | head), real), imaginary);
  for (u64 slot = hash >> job.shift;; slot = (slot + 1) & ~0ull >> job.shift) {
    Count* place = job.table + slot;
    Offset held = job.is_looking ? *place : atomicCAS(place, Count(NO_EDGE), Count(edge));
    if (held == NO_EDGE) {
      if (job.is_looking) *job.is_lacking = 1;
      return;
    }
    if (heads[held] == head && job.tails[held] == tail &&
        (job.parts < 1 || job.bits(held, 0) == real) &&
        (job.parts < 2 || job.bits(held, 1) == imaginary)) {
      return;
    }
  }
}
}  // namespace csr
