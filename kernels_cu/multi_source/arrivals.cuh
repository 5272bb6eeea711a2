// What happens to bits of lanes.cu when they arrive at a node: they are recorded, and those that go
// on enter the next frontier.
#pragma once
#include "multi_source/lanes.cuh"

namespace multi_source {
struct Shared {
  unsigned counts[EXACT ? MAX_COUNTED_LANES : 1];
  unsigned live[LIVE_WORDS];
  unsigned n_cells;
  u64 edges;
  u64 pulled;
};

// One thread's part in building the frontier of `level`.
class Arrivals {
  const Lanes& lanes;
  Shared& block;
  Tally& tally;
  int level;
  u64 edges = 0;

  __device__ void count(int word, unsigned fresh) {
#pragma unroll 1
    for (; fresh; fresh &= fresh - 1) atomicAdd(block.counts + 32 * word + __ffs(fresh) - 1, 1);
  }

  // Calls `mark(words)` with the cell's place in each plane that this level's depth sets.
  template <class Mark>
  __device__ void record(int node, int word, Mark mark) const {
    if (!EXACT || lanes.record.depths.count == 0) return;
    int slot = lanes.record.slots ? lanes.record.slots[node] : node;
    if (slot < 0) return;
#pragma unroll 1
    for (unsigned stored = level + 1u; stored; stored &= stored - 1) {
      mark(lanes.record.depths.planes[__ffs(stored) - 1] + lanes.at(slot, word));
    }
  }

  __device__ static void add_to_block(u64 value, u64* total) {
    value = warp_sum(value);
    if (warp_rank() == 0 && value) atomicAdd(total, value);
  }

 public:
  u64 pulled = 0;

  __device__ Arrivals(const Lanes& lanes, Shared& block, Tally& tally, int level)
      : lanes(lanes), block(block), tally(tally), level(level) {}

  __device__ void enqueue(Cell cell) {
    unsigned slot = atomicAdd(&block.n_cells, 1);
    if (slot < lanes.list_capacity) lanes.list(level, blockIdx.x)[slot] = cell;
  }

  __device__ void add_edges(Bits frontier, Offset exits) {
    edges += u64(frontier.filled_words()) * exits;
  }

  __device__ void add_live(int word, Bits bits) {
    for (int i = 0; i < VECTOR; ++i) {
      if (bits.words[i]) atomicOr(block.live + (word + i) % LIVE_WORDS, bits.words[i]);
    }
  }

  // Takes in new bits for a column that no other thread touches. Returns those that go on.
  __device__ Bits settle(int node, int word, Bits fresh, Offset exits) {
    if (!fresh.any()) return fresh;
    record(node, word, [&](unsigned* plane) { column_at(plane, 0) = column_at(plane, 0) | fresh; });
    if (EXACT && lanes.record.counts) {
      for (int i = 0; i < VECTOR; ++i) count(word + i, fresh.words[i]);
    }
    if (exits == 0) return {};
    if (lanes.kill) fresh = fresh.without(column_at(lanes.kill, lanes.at(node, word)));
    add_edges(fresh, exits);
    return fresh;
  }

  // Offers bits to one word, which other threads may be setting too. Those that go on enter the
  // frontier, unless `keep(piece)` takes them.
  template <class Keep>
  __device__ void offer(int node, int word, unsigned bits, Keep keep) {
    i64 cell = lanes.at(node, word);
    unsigned before = atomicOr(lanes.seen + cell, bits);
    Range exits = lanes.exits(node);
    unsigned killed = lanes.kill ? lanes.kill[cell] : 0;
    unsigned fresh = bits & ~before;
    if (!fresh) return;
    record(node, word, [&](unsigned* plane) { atomicOr(plane, fresh); });
    if (EXACT && lanes.record.counts) count(word, fresh);
    unsigned onward = exits.size() ? fresh & ~killed : 0;
    if (!onward || keep(Piece{exits, word, onward})) return;
    // Whoever first fills the cell queues it.
    if (atomicOr(lanes.frontier(level) + cell, onward) == 0) {
      edges += exits.size();
      enqueue({node, word});
    }
  }

  // A load spares most of the atomics.
  __device__ void offer(int node, int word, unsigned bits) {
    if (bits & ~lanes.seen[lanes.at(node, word)])
      offer(node, word, bits, [](Piece) { return false; });
  }

  // Publishes the block's list and adds to the grid's totals. The whole block calls it.
  __device__ void flush() {
    add_to_block(edges, &block.edges);
    add_to_block(pulled, &block.pulled);
    edges = pulled = 0;
    __syncthreads();
    if (threadIdx.x == 0) {
      lanes.list_size(level, blockIdx.x) = block.n_cells;
      if (block.n_cells > lanes.list_capacity) atomicOr(&tally.overflowed, 1);
      if (block.edges) atomicAdd(&tally.edges, block.edges);
      if (block.pulled) atomicAdd(&tally.pulled, block.pulled);
      block.edges = block.pulled = block.n_cells = 0;
    }
    drain(block.live, LIVE_WORDS, [&](int i, unsigned bits) { atomicOr(tally.live + i, bits); });
    if (EXACT && lanes.record.counts) {
      u64* counts = lanes.record.counts + i64(level - lanes.level) * 32 * lanes.words;
      drain(block.counts, 32 * lanes.words, [&](int i, unsigned n) { atomicAdd(counts + i, n); });
    }
  }

  // Goes on with the same list after a flush and a grid barrier.
  __device__ void resume() {
    if (threadIdx.x == 0) block.n_cells = lanes.list_size(level, blockIdx.x);
    __syncthreads();
  }

 private:
  template <class Send>
  __device__ static void drain(unsigned* values, int count, Send send) {
#pragma unroll 1
    for (int i = threadIdx.x; i < count; i += LARGE_BLOCK) {
      if (values[i]) send(i, values[i]);
      values[i] = 0;
    }
  }
};
}  // namespace multi_source
