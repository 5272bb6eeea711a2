// The argument of relax.cu, and the rules by which a key is offered along an edge.
//
// A rule has `rank(key)`, the part of a key that its offers depend on; `send(job, cell, node,
// key)`, worked out once for a row; and `offer(job, message, edge, head_cell)`, which may be
// UNREACHED.
#pragma once
#include "common/worklist.cuh"

namespace sssp {
// The bits of infinity. Those of the doubles from 0 up to it sort as the doubles do.
constexpr u64 UNREACHED = 0x7ff0000000000000ull;

__device__ inline double as_double(u64 key) {
  return __longlong_as_double(key);
}
__device__ inline u64 as_key(double distance) {
  return __double_as_longlong(distance);
}

// A cell whose key fell.
struct alignas(16) Entry {
  Range edges;  // At most a piece of the node's row.
  unsigned cell;
  unsigned tag;  // Of the key that the cell had then. Another tag now marks the entry as outdated.
};

struct Tally {
  u64 entries;       // In the grid's queue, or more than it holds if some were lost.
  u64 edges;         // Of all that was queued, in the blocks' queues too.
  unsigned nearest;  // The complement of the upper half of the least key that was passed over.
  int extra_steps;   // The most that a block took from its own queue.
};

// Keys below `floor` are final, and those up to `width` above it are being worked on.
struct Window {
  u64 floor;
  double width;

  __device__ u64 ceiling() const { return max(as_key(as_double(floor) + width), floor + 1); }
};

struct Relax {
  FIELDS(RelaxArgs);

  // Edges are streamed, to leave the cache to the keys.
  __device__ double weight(Offset edge) const { return weights ? __ldcs(weights + edge) : 1.0; }

  // The whole grid calls it.
  __device__ void set_first_keys() const {
    for (i64 cell = grid_rank(); cell < cells; cell += grid_size()) keys[cell] = UNREACHED;
    grid_barrier();
    for (i64 i = grid_rank(); i < n_starts; i += grid_size()) {
      keys[unsigned(i) / starts_each * graph.nodes + starts[i]] = 0;
    }
  }
};

struct Message {
  u64 key;
  u64 given;
};

// A key is a distance.
struct Distances {
  __device__ static u64 rank(u64 key) { return key; }
  __device__ static Message send(const Relax&, unsigned, int, u64 key) { return {key, 0}; }
  __device__ static u64 offer(const Relax& job, Message message, Offset edge, unsigned) {
    double distance = as_double(message.key) + job.weight(edge);
    return distance <= job.limit ? as_key(distance) : UNREACHED;  // NaN fails the test too.
  }
};

// A key is the hops, then the predecessor, along edges that are tight for the `given` distances.
// Hops grow along every edge, so not even a cycle of zero weights enters the tree.
struct Trees {
  __device__ static u64 rank(u64 key) { return key >> 32; }
  __device__ static Message send(const Relax& job, unsigned cell, int node, u64 key) {
    return {(rank(key) + 1) << 32 | unsigned(node), __ldg(job.given + cell)};
  }
  __device__ static u64 offer(const Relax& job, Message message, Offset edge, unsigned head) {
    u64 distance = __ldg(job.given + head);
    bool tight = as_double(message.given) + job.weight(edge) == as_double(distance);
    return tight && distance != UNREACHED ? message.key : UNREACHED;
  }
};

// A key passes unchanged between nodes of the same `given` group.
struct Labels {
  __device__ static u64 rank(u64 key) { return key; }
  __device__ static Message send(const Relax& job, unsigned cell, int, u64 key) {
    return {key, __ldg(job.given + cell)};
  }
  __device__ static u64 offer(const Relax& job, Message message, Offset, unsigned head) {
    return __ldg(job.given + head) == message.given ? message.key : UNREACHED;
  }
};
}  // namespace sssp
