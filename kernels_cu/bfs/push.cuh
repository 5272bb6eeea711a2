// Top-down levels of search.cu: the frontier's edges claim their far ends.
#pragma once
#include "bfs/search.cuh"

namespace bfs {
class Push {
  using Frontier = Worklist<Entry, Tally>;

  const Search& search;
  GridQueues<Entry, Tally, Search> queues;

  // Gives `level` to the heads that have no smaller one, and fetches their rows. A row is loaded
  // beside the atomic rather than after it, since a thin level costs only its chain of loads.
  template <int BATCH>
  __device__ void claim(int (&heads)[BATCH], unsigned level, Entry (&rows)[BATCH]) const {
    unsigned before[BATCH];
    if (BATCH > 1) {  // On a wide level, a plain load spares most of the atomics.
#pragma unroll
      for (int i = 0; i < BATCH; ++i) before[i] = heads[i] == NO_NODE ? 0 : search.depth[heads[i]];
#pragma unroll
      for (int i = 0; i < BATCH; ++i) heads[i] = before[i] > level ? heads[i] : NO_NODE;
    }
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      before[i] = 0;
      rows[i] = {};
      if (heads[i] != NO_NODE) {
        before[i] = atomicMin(search.depth + heads[i], level);
        rows[i] = {search.exits(heads[i])};
        if (BATCH == 1) prefetch(search.outgoing.indices + rows[i].edges.begin);
      }
    }
#pragma unroll
    for (int i = 0; i < BATCH; ++i) rows[i] = before[i] > level ? rows[i] : Entry{};
  }

  template <int BATCH>
  __device__ void claim_for_grid(int (&heads)[BATCH], unsigned level, Frontier& next) const {
    Entry rows[BATCH];
    claim(heads, level, rows);
    next.append(rows);
  }

  __device__ void claim_for_block(int head, unsigned level, Frontier& next) const {
    int heads[1] = {head};
    Entry rows[1];
    claim(heads, level, rows);
    next.edges += rows->edges.size();
    int piece = 1 << search.piece_shift;
    for (Range rest = rows->edges; rest.size() && next.local.push({rest.first(piece)});) {
      rest = rest.after(piece);
    }
  }

  // Calls `visit(heads)` for the frontier's edges, BATCH to a thread at a time.
  template <int BATCH, class Visit>
  __device__ void for_heads(unsigned entries, Visit visit) const {
    queues.deal(entries, [&](Entry entry) {
      expand<BATCH>(search.outgoing, entry.edges, [&](auto& heads, auto&, auto&) { visit(heads); });
    });
  }

 public:
  __device__ Push(const Search& search, Staging<Entry>& block)
      : search(search), queues(search, block) {}

  __device__ void queue_sources(Tally& tally) {
    Frontier next = queues.start(tally);
    for (i64 first = grid_warp() * WARP; first < search.n_sources; first += grid_size()) {
      i64 i = first + warp_rank();
      int heads[1] = {i >= search.n_sources ? NO_NODE
                      : search.sources      ? search.sources[i]
                                            : search.source};
      claim_for_grid(heads, 0, next);
    }
    queues.finish(next);
  }

  // Rebuilds the frontier at `level` from the depths alone, forgetting any deeper ones.
  __device__ void queue_level(unsigned level, Tally& tally) {
    constexpr int BATCH = 4;
    Frontier next = queues.start(tally);
    for (i64 first = grid_warp() * BATCH * WARP; first < search.outgoing.nodes;
         first += BATCH * grid_size()) {
      unsigned depths[BATCH];
      Entry rows[BATCH];
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        i64 node = first + i * WARP + warp_rank();
        depths[i] = node < search.outgoing.nodes ? search.depth[node] : UNREACHED;
      }
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        i64 node = first + i * WARP + warp_rank();
        if (depths[i] > level && depths[i] != UNREACHED) search.depth[node] = UNREACHED;
        rows[i] = {depths[i] == level ? search.exits(node) : Range{}};
      }
      next.append(rows);
    }
    queues.finish(next);
  }

  // The same, sooner, from the bitmap that a pull left.
  __device__ void queue_bitmap(const unsigned* bitmap, Tally& tally) {
    Frontier next = queues.start(tally);
    for (i64 first = grid_warp() * WARP; 32 * first < search.outgoing.nodes; first += grid_size()) {
      i64 word = first + warp_rank();
      unsigned bits = 32 * word < search.outgoing.nodes ? bitmap[word] : 0;
      for (; __any_sync(WHOLE_WARP, bits); bits &= bits - 1) {
        next.append({Entry{bits ? search.outgoing.row(32 * word + __ffs(bits) - 1) : Range{}}});
      }
    }
    queues.finish(next);
  }

  template <int BATCH>
  __device__ void wide(unsigned entries, unsigned level, Tally& tally) {
    Frontier next = queues.start(tally);
    for_heads<BATCH>(entries, [&](auto& heads) { claim_for_grid(heads, level + 1, next); });
    queues.finish(next);
  }

  // The last level before a pull, which needs no queue. Its heads, reached or not, only get a bit
  // in a cleared bitmap, and that stays in the cache where the depths would not.
  __device__ void mark(unsigned entries, unsigned* marks) const {
    for_heads<4>(entries, [&](auto& heads) {
      for (int head : heads) {
        if (head != NO_NODE) atomicOr(marks + (head >> 5), 1u << (head & 31));
      }
    });
  }

  // `steps` levels between two grid barriers, each block following its own part of the frontier.
  // A block that runs ahead may give a node too large a depth; the one that later arrives with a
  // smaller depth lowers it and expands the node again. So all depths are exact at the barrier.
  __device__ void narrow(unsigned entries, unsigned level, int steps, Tally& tally) {
    Frontier next = queues.start(tally);
    unsigned last = level + steps;
    ++level;
    for_heads<1>(entries, [&](auto& heads) { claim_for_block(*heads, level, next); });
    while (unsigned count = next.local.close()) {
      bool spilt = count > next.local.capacity;
      if (spilt && threadIdx.x == 0) atomicMax(&tally.unspilled, ~level);
      if (spilt || level++ == last) break;
      next.edges = 0;
      next.local.take_step(count, [&](Entry, Offset edge) {
        claim_for_block(search.outgoing.follow(edge), level, next);
      });
    }
    queues.finish(next);
  }
};
}  // namespace bfs
