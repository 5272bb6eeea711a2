// The queue of a one-lane search: ranges of edges, gathered in shared memory before they go out.
#pragma once
#include "graph.cuh"
#include "phases.cuh"

constexpr int LOCAL_RANGES = LOCAL_BYTES / sizeof(Range);

// A block's two queues: it reads one while it fills the other.
struct LocalQueues {
  Range ranges[2][LOCAL_RANGES];
  unsigned counts[3];  // They rotate as the tallies of Phases do, for the same reason.
  unsigned global_start;
  Count edges;
};

// Appends to a block's queue. What does not fit goes straight to the grid's queue, if there is one.
struct Frontier {
  Range* local;
  unsigned* local_count;
  unsigned local_capacity;
  Range* global;
  unsigned* global_count;
  int piece_shift;  // A hub's row is queued as pieces of 2^piece_shift edges.
  Count edges = 0;

  // The whole warp calls it, each thread with rows that may be empty. They share one reservation,
  // because atomics on the grid's count queue up behind one another.
  template <int N>
  __device__ void append(const Range (&rows)[N]) {
    unsigned count = 0;
#pragma unroll
    for (int i = 0; i < N; ++i) {
      count += pieces(rows[i]);
      edges += rows[i].size();
    }
    count = warp_sum(count);
    if (count == 0) return;
    Slots slots = reserve(count);
#pragma unroll
    for (int i = 0; i < N; ++i) place(rows[i], slots);
  }

  // Moves the block's queue to the grid's with one atomic. The whole block calls it.
  __device__ void flush(LocalQueues& block, Count* global_edges) {
    Count warp_edges = warp_sum(edges);
    if (warp_rank() == 0 && warp_edges) atomicAdd(&block.edges, warp_edges);
    __syncthreads();
    unsigned count = min(*local_count, local_capacity);
    if (threadIdx.x == 0 && count) {
      block.global_start = atomicAdd(global_count, count);
      atomicAdd(global_edges, block.edges);
    }
    __syncthreads();
    for (unsigned i = threadIdx.x; i < count; i += BLOCK) global[block.global_start + i] = local[i];
    if (threadIdx.x == 0) block.edges = block.counts[0] = block.counts[1] = block.counts[2] = 0;
  }

 private:
  struct Slots {
    unsigned local_start;
    unsigned fitting;
    unsigned global_start;
    unsigned used;
  };

  __device__ int pieces(Range row) const { return row.pieces(piece_shift); }

  __device__ void place(Range row, Slots& slots) {
    int mine = pieces(row);
    if (!__any_sync(WHOLE_WARP, mine > 1)) {
      unsigned filled = __ballot_sync(WHOLE_WARP, mine);
      if (mine) store(slots, slots.used + voters_before(filled), row);
      slots.used += __popc(filled);
      return;
    }
    Shares shares(mine);
    for (int first = 0; first < shares.total; first += WARP) {
      int item = first + warp_rank();
      int owner = shares.owner(item);
      int piece = item - from_thread(shares.through - mine, owner);
      Range whole{from_thread(row.begin, owner), from_thread(row.end, owner)};
      if (item < shares.total) {
        store(slots, slots.used + item, whole.piece(piece, piece_shift));
      }
    }
    slots.used += shares.total;
  }

  __device__ Slots reserve(unsigned count) {
    Slots slots{};
    if (warp_rank() == 0) slots.local_start = atomicAdd(local_count, count);
    slots.local_start = from_thread(slots.local_start, 0);
    slots.fitting = min(count, local_capacity - min(slots.local_start, local_capacity));
    if (slots.fitting < count && global) {
      if (warp_rank() == 0) slots.global_start = atomicAdd(global_count, count - slots.fitting);
      slots.global_start = from_thread(slots.global_start, 0);
    }
    return slots;
  }

  __device__ void store(Slots slots, unsigned item, Range range) {
    if (item < slots.fitting) {
      local[slots.local_start + item] = range;
    } else if (global) {
      global[slots.global_start + item - slots.fitting] = range;
    }
  }
};
