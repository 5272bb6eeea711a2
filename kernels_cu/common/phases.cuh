// The skeleton of a persistent kernel: phases that end in one grid barrier and share counters.
#pragma once
#include "common/grid_barrier.cuh"

constexpr int LOCAL_BYTES = 16384;  // Of each of a block's two queues in shared memory.
// A frontier is thin while the blocks' queues have room for it to grow this many times over.
constexpr int HEADROOM = 4;

// What a launch tells the host, through pinned memory.
struct Report {
  FIELDS(ReportArgs);
};

enum Mode : unsigned {
  PUSH = 1,
  PULL = 2,
  NARROW = 4,
  SPILL = 8,
  HUBS = 16,
  SHRINK = 32,
  MARK = 64,
  SWEEP = 128,
  BLOCK_PER_SOURCE = 256
};

// Three tallies rotate: while one is added to, the last is still read and the next is cleared.
// So none of those steps needs a barrier of its own.
template <class Tally>
class Phases {
  Tally* tallies;
  int turn = 0;

  __device__ int next_turn() const { return turn == 2 ? 0 : turn + 1; }
  __device__ static void clear(Tally& tally) {
    if (blockIdx.x == 0 && threadIdx.x < sizeof(Tally) / sizeof(unsigned)) {
      reinterpret_cast<unsigned*>(&tally)[threadIdx.x] = 0;
    }
  }

 public:
  // The first phase must not add to its tally.
  __device__ explicit Phases(Tally* three_tallies) : tallies(three_tallies) {}

  __device__ Tally& tally() const { return tallies[turn]; }

  // Waits for the whole grid and returns the phase's totals, valid until the next phase ends.
  __device__ const Tally& finish() {
    const Tally& totals = tally();
    turn = next_turn();
    clear(tally());
    grid_barrier();
    return totals;
  }
};
