// The grid's queue of rows, for a kernel that keeps its level loop. A block gathers its part in
// shared memory, because atomics on the grid's count would queue up behind one another.
#pragma once
#include "common/local_queue.cuh"

template <class Entry>
struct Staging {
  LocalQueues<Entry> queues;
  Count edges;
  u64 start;  // Of the block's part in the grid's queue.

  __device__ void clear() {
    queues.clear();
    edges = 0;
  }
};

// Counts what it queues in `tally.entries` and `tally.edges`, even what it has no room for.
template <class Entry, class Tally>
struct Worklist {
  using Slot = decltype(Tally::entries);

  Staging<Entry>& block;
  LocalQueue<Entry> local;
  Tally& tally;
  Entry* global;
  unsigned capacity;
  int piece_shift;  // A hub's row is queued as pieces of 2^piece_shift edges.
  Count edges = 0;

  // The whole warp calls it, each thread with rows that may be empty.
  template <int N>
  __device__ void append(const Entry (&rows)[N]) {
    unsigned count = 0;
#pragma unroll
    for (int i = 0; i < N; ++i) {
      count += rows[i].edges.pieces(piece_shift);
      edges += rows[i].edges.size();
    }
    count = warp_sum(count);
    if (count == 0) return;
    Reserved slots = reserve(count);
    Entry left[N];
    memcpy(left, rows, sizeof(left));
#pragma unroll 1  // One copy of `place` compiles sooner. Shifting keeps the rows in registers.
    for (int placed = 0; placed < N; ++placed) {
      place(left[0], slots);
      for (int i = 1; i < N; ++i) left[i - 1] = left[i];
    }
  }

  // Queues a row for the whole grid, past the block's queue. Any thread may call it.
  __device__ void send(Entry row) const {
    int pieces = row.edges.pieces(piece_shift);
    Slot start = atomicAdd(&tally.entries, Slot(pieces));
    for (int i = 0; i < pieces && start + i < capacity; ++i) global[start + i] = piece(row, i);
  }

  // Hubs, and what does not fit, are left to the whole grid. Any thread may call it.
  __device__ void keep_in_block(Entry row) {
    int pieces = row.edges.pieces(piece_shift);
    edges += row.edges.size();
    if (pieces > 1 || (pieces && !local.push(row))) send(row);
  }

  // Moves the block's queue to the grid's with one atomic. The whole block calls it.
  __device__ void flush() {
    Count warp_edges = warp_sum(edges);
    if (warp_rank() == 0 && warp_edges) atomicAdd(&block.edges, warp_edges);
    unsigned count = min(local.close(), local.capacity);
    if (threadIdx.x == 0) {
      if (count) block.start = atomicAdd(&tally.entries, Slot(count));
      if (block.edges) atomicAdd(&tally.edges, decltype(tally.edges)(block.edges));
    }
    __syncthreads();
#pragma unroll 1
    for (unsigned i = threadIdx.x; i < count; i += LARGE_BLOCK)
      store(block.start + i, local.items()[i]);
    if (threadIdx.x == 0) block.clear();
  }

 private:
  // A warp's slots: as many as fit in the block's queue, and the rest in the grid's.
  struct Reserved {
    unsigned local_start;
    unsigned fitting;
    Slot global_start;
    unsigned used;
  };

  __device__ Entry piece(Entry row, int number) const {
    row.edges = row.edges.piece(number, piece_shift);
    return row;
  }

  __device__ Reserved reserve(unsigned count) {
    Reserved slots{};
    if (warp_rank() == 0) slots.local_start = atomicAdd(&local.count(), count);
    slots.local_start = from_thread(slots.local_start, 0);
    slots.fitting = min(count, local.capacity - min(slots.local_start, local.capacity));
    if (Slot rest = count - slots.fitting) {
      if (warp_rank() == 0) slots.global_start = atomicAdd(&tally.entries, rest);
      slots.global_start = from_thread(slots.global_start, 0);
    }
    return slots;
  }

  __device__ void place(Entry row, Reserved& slots) {
    int mine = row.edges.pieces(piece_shift);
    if (!__any_sync(WHOLE_WARP, mine > 1)) {
      unsigned filled = __ballot_sync(WHOLE_WARP, mine);
      if (mine) fill(slots, voters_before(filled), row);
      slots.used += __popc(filled);
      return;
    }
    Shares shares(mine);
    for (int item = warp_rank(); item - warp_rank() < shares.total; item += WARP) {
      int owner = shares.owner(item);
      Entry part = piece(from_thread(row, owner), item - from_thread(shares.through - mine, owner));
      if (item < shares.total) fill(slots, item, part);
    }
    slots.used += shares.total;
  }

  __device__ void fill(Reserved slots, unsigned item, Entry entry) const {
    item += slots.used;
    if (item < slots.fitting) {
      local.items()[slots.local_start + item] = entry;
    } else {
      store(slots.global_start + item - slots.fitting, entry);
    }
  }

  __device__ void store(Slot slot, Entry entry) const {
    if (slot < capacity) global[slot] = entry;
  }
};

// The grid's two queues: it reads one while it fills the other. `job` is the kernel's argument.
template <class Entry, class Tally, class Job>
class GridQueues {
  const Job& job;
  Staging<Entry>& block;
  int side = 0;

  __device__ Entry* queue(int which) const { return job.queues + i64(which) * job.queue_length; }

 public:
  using Next = Worklist<Entry, Tally>;

  __device__ GridQueues(const Job& job, Staging<Entry>& block) : job(job), block(block) {
    if (threadIdx.x == 0) block.clear();
  }

  __device__ Next start(Tally& tally) const {
    LocalQueue<Entry> local{block.queues, unsigned(job.local_capacity)};
    return {block, local, tally, queue(side ^ 1), job.queue_length, job.piece_shift};
  }

  // Makes `next` the one that is read.
  __device__ void finish(Next& next) {
    next.flush();
    side ^= 1;
  }

  // Deals `count` entries to the warps in turn, which spreads a hub's pieces. The whole warp calls
  // `visit(entry)`, with empty ones past the end.
  template <class Visit>
  __device__ void deal(unsigned count, Visit visit) const {
    for (unsigned first = grid_warp(); first < count; first += WARP * grid_warps()) {
      unsigned mine = first + warp_rank() * grid_warps();
      visit(mine < count ? queue(side)[mine] : Entry{});
    }
  }
};
