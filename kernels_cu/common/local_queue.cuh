// A block's own queue in shared memory, from which it takes steps without waiting for the grid.
// An item is anything with a Range of `edges`.
#pragma once
#include "common/graph.cuh"
#include "common/phases.cuh"

// A block reads one of the two while it fills the other.
template <class Item>
struct LocalQueues {
  Item items[2][LOCAL_BYTES / sizeof(Item)];
  unsigned counts[3];  // They rotate as the tallies of Phases do, for the same reason.

  __device__ void clear() { counts[0] = counts[1] = counts[2] = 0; }
};

// The queue that is being filled.
template <class Item>
struct LocalQueue {
  LocalQueues<Item>& block;
  unsigned capacity;
  int step = 0;

  __device__ Item* items() const { return block.items[step % 2]; }
  __device__ unsigned& count() const { return block.counts[step % 3]; }

  // Whether there was room.
  __device__ bool push(Item item) const {
    unsigned slot = atomicAdd(&count(), 1);
    if (slot < capacity) items()[slot] = item;
    return slot < capacity;
  }

  // Waits for the block, and returns how many items it pushed, with room or without.
  __device__ unsigned close() const {
    __syncthreads();
    return count();
  }

  // Turns to the other queue, and calls `visit(item, edge)` for the first `count` of this one.
  // A step costs its chain of instructions, so a team to an item beats the even shares of `expand`.
  template <class Visit>
  __device__ void take_step(unsigned count, Visit visit) {
    const Item* queued = items();
    ++step;
    if (threadIdx.x == 0) block.counts[(step + 1) % 3] = 0;
    int team_shift = min(max(__clz(count - 1) - __clz(LARGE_BLOCK - 1), 2), 5);
    for (unsigned i = threadIdx.x >> team_shift; i < count; i += LARGE_BLOCK >> team_shift) {
      Item item = queued[i];
      int team = 1 << team_shift;
#pragma unroll 1
      for (int at = threadIdx.x & (team - 1); at < item.edges.size(); at += team) {
        visit(item, item.edges.begin + at);
      }
    }
  }
};
