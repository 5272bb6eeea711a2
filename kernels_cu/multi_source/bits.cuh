// Rows of bits, moved VECTOR words at a time. A row is a whole number of such columns.
#pragma once
#include "common/graph.cuh"

namespace multi_source {
struct alignas(4 * VECTOR) Bits {
  unsigned words[VECTOR];

  __device__ Bits operator|(Bits other) const {
    for (int i = 0; i < VECTOR; ++i) other.words[i] |= words[i];
    return other;
  }

  __device__ Bits without(Bits other) const {
    for (int i = 0; i < VECTOR; ++i) other.words[i] = words[i] & ~other.words[i];
    return other;
  }

  // ORs these bits into words that other threads may be setting too.
  __device__ void add_to(unsigned* target) const {
    for (int i = 0; i < VECTOR; ++i) {
      if (words[i]) atomicOr(target + i, words[i]);
    }
  }

  __device__ int filled_words() const {
    int count = 0;
    for (int i = 0; i < VECTOR; ++i) count += words[i] != 0;
    return count;
  }

  __device__ bool any() const {
    unsigned all = 0;
    for (int i = 0; i < VECTOR; ++i) all |= words[i];
    return all != 0;
  }
};

// The OR of `load(neighbour)` over a range of in-edges. It stops early once `enough(bits)`.
template <int BATCH, class Load, class Enough>
__device__ Bits gather(const Graph& incoming, Range range, Load load, Enough enough) {
  Bits bits{};
  for (int position = 0; position < range.size() && !enough(bits); position += BATCH) {
    int nodes[BATCH];
    Bits loaded[BATCH];
    incoming.follow(range, position, 1, nodes);
#pragma unroll
    for (int i = 0; i < BATCH; ++i) loaded[i] = nodes[i] == NO_NODE ? Bits{} : load(nodes[i]);
#pragma unroll
    for (int i = 0; i < BATCH; ++i) bits = bits | loaded[i];
  }
  return bits;
}
}  // namespace multi_source
