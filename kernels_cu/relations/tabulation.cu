// Reps, Horwitz and Sagiv's tabulation, on a table with a row of bits for each vertex.
//
// A round ORs what changed in the last one along the hops, which are the plain arcs and the
// summaries. Only once nothing moves are the returns matched, which finds the summaries of one more
// level of nesting. So each level has the same ones on every run.
#include "common/phases.cuh"

namespace relations {
constexpr int COLUMN_SHIFT = 7;  // A column has 128 lanes. A row has at most 32 pages of columns.

struct alignas(16) Column {
  u64 low;
  u64 high;
};

struct alignas(8) Hop {
  int tail;
  int head;
};

struct Summary {
  int round;
  int call;
  int back;
};

struct Tally {
  u64 summaries;
  unsigned has_moved;
};

struct Brackets {
  FIELDS(BracketsArgs);
};

struct Tabulation {
  FIELDS(TabulationArgs);

  __device__ Column* row(int vertex) const { return rows + i64(vertex) * columns; }
  __device__ u64* word(int vertex, int lane) const { return &row(vertex)->low + lane / 64; }
  __device__ unsigned page_of(int lane) const { return 1u << (lane >> COLUMN_SHIFT >> page_shift); }

  // The pages that a round is to pass on. While one set is read, the next is filled, and the last
  // is cleared.
  __device__ unsigned* changed_for(int round) const { return changed + i64(round % 3) * vertices; }

  __device__ bool enter(int vertex, int lane, unsigned* next) const {
    u64 bit = 1ull << lane % 64;
    if (*word(vertex, lane) & bit) return false;
    atomicOr(word(vertex, lane), bit);
    atomicOr(next + vertex, page_of(lane));
    return true;
  }

  __device__ void note_changes(int round) const {
    const unsigned* current = changed_for(round);
    unsigned* last = changed_for(round + 2);
    for (i64 vertex = grid_rank(); vertex < vertices; vertex += grid_size()) {
      last[vertex] = 0;
      if (unsigned pages = current[vertex]) {
        filled[vertex] |= pages;
        unmatched[vertex] |= pages;
      }
    }
  }

  __device__ bool pass_on(Hop hop, int column, unsigned* next) const {
    Column* target = row(hop.head) + column;
    Column bits = row(hop.tail)[column];
    Column had = *target;
    bits = {bits.low & ~had.low, bits.high & ~had.high};
    if (!(bits.low | bits.high)) return false;
    if (bits.low) atomicOr(&target->low, bits.low);
    if (bits.high) atomicOr(&target->high, bits.high);
    atomicOr(next + hop.head, 1u << (column >> page_shift));
    return true;
  }

  // Passes `pages_of(tail)` along a range of hops. A warp shares the columns of its hops evenly.
  template <class Pages>
  __device__ bool spread(i64 begin, i64 end, unsigned* next, Pages pages_of) const {
    struct Load {
      Hop hop;
      unsigned pages;
      int origin;
    };
    bool has_moved = false;
    int batch = min((end - begin) / grid_warps() + 1, i64(WARP));
    for (i64 first = begin + grid_warp() * batch; first < end; first += grid_warps() * batch) {
      Load mine{};
      if (warp_rank() < batch && first + warp_rank() < end) {
        mine.hop = hops[first + warp_rank()];
        mine.pages = pages_of(mine.hop.tail);
      }
      if (!__any_sync(WHOLE_WARP, mine.pages)) continue;
      int count = __popc(mine.pages) << page_shift;
      Shares shares(count);
      mine.origin = shares.through - count;
      for (int item = warp_rank(); item - warp_rank() < shares.total; item += WARP) {
        Load load = from_thread(mine, shares.owner(item));
        if (item >= shares.total) continue;
        int place = item - load.origin;
        int page = nth_set_bit(load.pages, place >> page_shift);
        has_moved |= pass_on(load.hop, page << page_shift | place % (1 << page_shift), next);
      }
    }
    return has_moved;
  }

  // Of up to 32 calls, a warp's width apart: those whose lanes have reached a vertex.
  __device__ unsigned arrivals(int vertex, unsigned pages, i64 first, int end) const {
    unsigned arrived = 0;
#pragma unroll 8
    for (int i = 0; i < 32; ++i) {
      int lane = __ldg(brackets.call_lanes + min(first + i * WARP, i64(end - 1)));
      bool may_have = first + i * WARP < end && pages & page_of(lane);
      arrived |= unsigned((may_have ? *word(vertex, lane) : 0) >> lane % 64 & 1) << i;
    }
    return arrived;
  }

  // A warp to each return whose tail has changed. It appends to `n_hops` while there is room.
  __device__ void match(int round, i64 n_hops, Tally& tally) const {
    for (i64 number = grid_warp(); number < brackets.n_returns; number += grid_warps()) {
      int back = brackets.returns[number];
      int exit = brackets.tails[back];
      unsigned pages = unmatched[exit];
      if (!pages) continue;
      int end = brackets.call_ends[number];
      unsigned* seen = brackets.matched + brackets.matched_starts[number] + warp_rank();
      for (i64 first = brackets.call_starts[number]; first < end;
           first += 32 * WARP, seen += WARP) {
        unsigned fresh = arrivals(exit, pages, first + warp_rank(), end);
        if (fresh) {
          fresh &= ~*seen;
          *seen |= fresh;
        }
        Shares shares(__popc(fresh));
        if (!shares.total) continue;
        u64 before = warp_rank() == 0 ? atomicAdd(&tally.summaries, u64(shares.total)) : 0;
        i64 slot = n_hops + from_thread(before, 0) + shares.through - __popc(fresh);
        for (; fresh && slot < capacity; fresh &= fresh - 1, ++slot) {
          int call = brackets.calls[first + warp_rank() + (__ffs(fresh) - 1) * WARP];
          hops[slot] = {brackets.tails[call], brackets.heads[back]};
          summaries[slot - n_plain] = {round, call, back};
        }
      }
    }
  }

  // A lane starts only once a call to its entry is reached.
  __device__ bool enter_callees(unsigned* next) const {
    bool has_entered = false;
    for (i64 number = grid_rank(); number < brackets.n_calls; number += grid_size()) {
      int call = brackets.calls[number];
      if (!filled[brackets.tails[call]]) continue;
      has_entered |= enter(brackets.heads[call], brackets.call_lanes[number], next);
    }
    return has_entered;
  }
};

__device__ inline void vote(bool has_moved, Tally& tally) {
  if (__syncthreads_or(has_moved) && threadIdx.x == 0) tally.has_moved = 1;
}

extern "C" __global__ void __launch_bounds__(LARGE_BLOCK, 1)
    tabulate(const __grid_constant__ Tabulation job) {
  Phases<Tally> phases(job.tallies);
  i64 n_old = job.level ? job.hop_counts[0] : job.n_plain;  // Hops that have passed all on so far.
  i64 n_hops = job.level ? job.hop_counts[1] : job.n_plain;
  for (i64 lane = grid_rank(); !job.level && lane < job.n_starts; lane += grid_size()) {
    job.enter(job.starts[lane], lane, job.changed_for(0));
  }
  phases.finish();

  int round = job.level;
  bool is_finished = false;
  for (; !is_finished && round < job.stop; ++round) {
    const unsigned* current = job.changed_for(round);
    unsigned* next = job.changed_for(round + 1);
    job.note_changes(round);
    bool has_moved = job.spread(0, n_old, next, [&](int tail) { return current[tail]; });
    has_moved |=
        job.spread(n_old, n_hops, next, [&](int tail) { return current[tail] | job.filled[tail]; });
    vote(has_moved, phases.tally());
    n_old = n_hops;
    if (phases.finish().has_moved) continue;

    job.match(round, n_hops, phases.tally());
    n_hops += phases.finish().summaries;
    for (i64 vertex = grid_rank(); vertex < job.vertices; vertex += grid_size()) {
      job.unmatched[vertex] = 0;
    }
    vote(job.enter_callees(next), phases.tally());
    is_finished = (!phases.finish().has_moved && n_hops == n_old) || n_hops > job.capacity;
  }
  if (grid_rank() == 0) {
    job.hop_counts[0] = n_old;
    job.hop_counts[1] = n_hops;
    *job.report = {round, is_finished, 0};
  }
}
}  // namespace relations
