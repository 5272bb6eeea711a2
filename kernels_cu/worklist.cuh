// The queue of relax.cu: cells whose keys fell, gathered in shared memory before they go out.
#pragma once
#include "graph.cuh"
#include "phases.cuh"

struct alignas(16) Entry {
  Range edges;  // At most a piece of the node's row.
  unsigned cell;
  unsigned tag;  // Of the key that the cell had then. Another tag now marks the entry as outdated.
};

constexpr int LOCAL_ENTRIES = LOCAL_BYTES / sizeof(Entry);

struct Tally {
  u64 entries;       // In the grid's queue, or more than it holds if some were lost.
  u64 edges;         // Of all that was queued, in the blocks' queues too.
  unsigned nearest;  // The complement of the upper half of the least key that was passed over.
  int extra_steps;   // The most that a block took from its own queue.
};

// A block's two queues: it reads one while it fills the other.
struct LocalQueues {
  Entry entries[2][LOCAL_ENTRIES];
  unsigned counts[3];  // They rotate as the tallies of Phases do, for the same reason.
  unsigned nearest;
  Count edges;
  u64 global_start;

  __device__ void clear() { edges = nearest = counts[0] = counts[1] = counts[2] = 0; }
};

// Appends to a block's queue. Hubs, and what does not fit, go straight to the grid's.
struct Worklist {
  LocalQueues& block;
  Tally& tally;
  Entry* global;
  unsigned global_capacity;
  unsigned local_capacity;
  int piece_shift;
  int step = 0;
  Count edges = 0;

  __device__ Entry* local() const { return block.entries[step % 2]; }
  __device__ unsigned& local_count() const { return block.counts[step % 3]; }

  // Turns to the block's other queue. The whole block calls it, after a barrier.
  __device__ void swap() {
    ++step;
    if (threadIdx.x == 0) block.counts[(step + 1) % 3] = 0;
  }

  // The whole warp calls it, each thread with whole rows that may be empty. They share one
  // reservation, because atomics on the grid's count queue up behind one another.
  template <int N>
  __device__ void append(const Entry (&rows)[N]) {
    unsigned count = 0;
#pragma unroll
    for (int i = 0; i < N; ++i) {
      int pieces = rows[i].edges.pieces(piece_shift);
      if (pieces > 1) append_hub(rows[i], pieces);
      count += pieces == 1;
      edges += rows[i].edges.size();
    }
    count = warp_sum(count);
    if (count == 0) return;
    unsigned slot = reserve(&local_count(), count);
    unsigned first_spilt = max(slot, local_capacity);
    u64 start =
        slot + count > first_spilt ? reserve(&tally.entries, slot + count - first_spilt) : 0;
#pragma unroll
    for (int i = 0; i < N; ++i) {
      bool waiting = rows[i].edges.pieces(piece_shift) == 1;
      unsigned voters = __ballot_sync(WHOLE_WARP, waiting);
      unsigned mine = slot + voters_before(voters);
      if (waiting && mine < local_capacity) local()[mine] = rows[i];
      if (waiting && mine >= local_capacity) store(start + (mine - first_spilt), rows[i]);
      slot += __popc(voters);
    }
  }

  // Moves the block's queue and totals to the grid's. The whole block calls it.
  __device__ void flush() {
    Count warp_edges = warp_sum(edges);
    if (warp_rank() == 0 && warp_edges) atomicAdd(&block.edges, warp_edges);
    __syncthreads();
    unsigned count = min(local_count(), local_capacity);
    if (threadIdx.x == 0) {
      if (count) block.global_start = atomicAdd(&tally.entries, u64(count));
      if (block.edges) atomicAdd(&tally.edges, u64(block.edges));
      if (block.nearest) atomicMax(&tally.nearest, block.nearest);
      if (step) atomicMax(&tally.extra_steps, step);
    }
    __syncthreads();
    for (unsigned i = threadIdx.x; i < count; i += BLOCK) store(block.global_start + i, local()[i]);
    if (threadIdx.x == 0) block.clear();
  }

 private:
  template <class Slot>
  __device__ static Slot reserve(Slot* taken, unsigned count) {
    return from_thread(warp_rank() == 0 ? atomicAdd(taken, Slot(count)) : 0, 0);
  }

  __device__ void store(u64 slot, Entry entry) const {
    if (slot < global_capacity) global[slot] = entry;
  }

  __device__ void append_hub(Entry hub, int pieces) const {
    u64 start = atomicAdd(&tally.entries, u64(pieces));
    for (int i = 0; i < pieces && start + i < global_capacity; ++i) {
      global[start + i] = {hub.edges.piece(i, piece_shift), hub.cell, hub.tag};
    }
  }
};
