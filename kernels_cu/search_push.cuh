// Top-down levels of search.cu: the frontier's edges claim their far ends.
#pragma once
#include "search.cuh"

class Push {
  const Search& search;
  LocalQueues& block;
  int side = 0;  // Which of the grid's two queues holds the frontier.

  __device__ Range* queue(int which) const {
    return search.queues + i64(which) * search.queue_length;
  }

  // Where `step` of a round appends. Only a round's last step may reach the grid's queue.
  __device__ Frontier frontier(int step, bool last, Tally& tally) const {
    return {
        block.ranges[step % 2],           &block.counts[step % 3], unsigned(search.local_capacity),
        last ? queue(side ^ 1) : nullptr, &tally.ranges,           search.piece_shift};
  }

  // Gives `level` to the heads that have no smaller one, and queues their rows. A row is loaded
  // beside the atomic rather than after it, since a thin level costs only its chain of loads.
  template <int BATCH>
  __device__ void claim(int (&heads)[BATCH], unsigned level, Frontier& next) const {
    unsigned before[BATCH];
    Range rows[BATCH];
    if (BATCH > 1) {  // On a wide level, a plain load spares most of the atomics.
#pragma unroll
      for (int i = 0; i < BATCH; ++i) before[i] = heads[i] == NO_NODE ? 0 : search.depth[heads[i]];
#pragma unroll
      for (int i = 0; i < BATCH; ++i) heads[i] = before[i] > level ? heads[i] : NO_NODE;
    }
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      before[i] = 0;
      rows[i] = Range{};
      if (heads[i] != NO_NODE) {
        before[i] = atomicMin(search.depth + heads[i], level);
        rows[i] = search.exits(heads[i]);
      }
    }
#pragma unroll
    for (int i = 0; i < BATCH; ++i) rows[i] = before[i] > level ? rows[i] : Range{};
    next.append(rows);
  }

  // Deals `ranges` to the warps in turn, which spreads a hub's pieces, and calls `visit(heads)`.
  template <int BATCH, class Visit>
  __device__ void deal(const Range* ranges, unsigned count, unsigned warp, unsigned warps,
                       Visit visit) const {
    for (unsigned first = warp; first < count; first += WARP * warps) {
      unsigned mine = first + warp_rank() * warps;
      expand<BATCH>(search.outgoing, mine < count ? ranges[mine] : Range{},
                    [&](auto& heads, auto&, auto&) { visit(heads); });
    }
  }

  template <int BATCH>
  __device__ void advance(const Range* ranges, unsigned count, unsigned warp, unsigned warps,
                          unsigned level, Frontier& next) const {
    deal<BATCH>(ranges, count, warp, warps, [&](auto& heads) { claim(heads, level, next); });
  }

  __device__ void flush(Frontier& next, Tally& tally) {
    next.flush(block, &tally.edges);
    side ^= 1;
  }

 public:
  __device__ Push(const Search& search, LocalQueues& block) : search(search), block(block) {
    if (threadIdx.x == 0) block.edges = block.counts[0] = block.counts[1] = block.counts[2] = 0;
  }

  __device__ void queue_sources(Tally& tally) {
    Frontier next = frontier(0, true, tally);
    for (i64 first = grid_warp() * WARP; first < search.n_sources; first += grid_size()) {
      i64 i = first + warp_rank();
      int heads[1] = {i >= search.n_sources ? NO_NODE
                      : search.sources      ? search.sources[i]
                                            : search.source};
      claim(heads, 0, next);
    }
    flush(next, tally);
  }

  // Rebuilds the frontier at `level` from the depths alone, forgetting any deeper ones.
  __device__ void queue_level(unsigned level, Tally& tally) {
    constexpr int BATCH = 4;
    Frontier next = frontier(0, true, tally);
    for (i64 first = grid_warp() * BATCH * WARP; first < search.outgoing.nodes;
         first += BATCH * grid_size()) {
      unsigned depths[BATCH];
      Range rows[BATCH];
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        i64 node = first + i * WARP + warp_rank();
        depths[i] = node < search.outgoing.nodes ? search.depth[node] : UNREACHED;
      }
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        i64 node = first + i * WARP + warp_rank();
        if (depths[i] > level && depths[i] != UNREACHED) search.depth[node] = UNREACHED;
        rows[i] = depths[i] == level ? search.exits(node) : Range{};
      }
      next.append(rows);
    }
    flush(next, tally);
  }

  // One level, from a frontier with more edges than the grid has threads.
  __device__ void wide(unsigned ranges, unsigned level, Tally& tally) {
    Frontier next = frontier(0, true, tally);
    advance<4>(queue(side), ranges, grid_warp(), grid_warps(), level + 1, next);
    flush(next, tally);
  }

  // The last level before a pull, which needs no queue. Its heads, reached or not, only get a bit
  // in a cleared bitmap, and that stays in the cache where the depths would not.
  __device__ void mark(unsigned ranges, unsigned* marks) const {
    deal<4>(queue(side), ranges, grid_warp(), grid_warps(), [&](auto& heads) {
      for (int head : heads) {
        if (head != NO_NODE) atomicOr(marks + (head >> 5), 1u << (head & 31));
      }
    });
  }

  // `steps` levels between two grid barriers, each block following its own part of the frontier.
  // A block that runs ahead may give a node too large a depth; the one that later arrives with a
  // smaller depth lowers it and expands the node again. So all depths are exact at the barrier.
  __device__ void narrow(unsigned ranges, unsigned level, int steps, Tally& tally) {
    Frontier next = frontier(0, steps == 1, tally);
    advance<1>(queue(side), ranges, grid_warp(), grid_warps(), level + 1, next);
    for (int step = 1; step < steps; ++step) {
      __syncthreads();
      unsigned count = *next.local_count;
      const Range* queued = next.local;
      if (threadIdx.x == 0) block.counts[(step + 1) % 3] = 0;
      next = frontier(step, step == steps - 1, tally);
      if (count > next.local_capacity) {
        if (threadIdx.x == 0) atomicMax(&tally.unspilled, ~(level + step));
        break;
      }
      if (count == 0) break;
      advance<1>(queued, count, threadIdx.x / WARP, BLOCK / WARP, level + step + 1, next);
    }
    flush(next, tally);
  }
};
