// Top-down levels of search.cu: the frontier's edges claim their far ends.
#pragma once
#include "bfs/search.cuh"

namespace bfs {
// Where a frontier is, until it has been queued.
enum Origin { QUEUED, SOURCES, DEPTHS, BITMAP };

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

  // With `marks`, it is the last level before a pull, which needs no queue. Its heads, reached or
  // not, only get a bit in that cleared bitmap, which stays in the cache where the depths would
  // not.
  template <int BATCH>
  __device__ void wide(unsigned entries, unsigned level, unsigned* marks, Frontier& next) const {
    for_heads<BATCH>(entries, [&](auto& heads) {
      if (marks) {
        for (int head : heads) {
          if (head != NO_NODE) atomicOr(marks + (head >> 5), 1u << (head & 31));
        }
        return;
      }
      Entry rows[BATCH];
      claim(heads, level + 1, rows);
      next.append(rows);
    });
  }

  // `steps` levels between two grid barriers, each block following its own part of the frontier.
  // A block that runs ahead may give a node too large a depth; the one that later arrives with a
  // smaller depth lowers it and expands the node again. So all depths are exact at the barrier.
  __device__ void narrow(unsigned entries, unsigned level, int steps, Frontier& next) const {
    unsigned last = level + steps;
    ++level;
    for_heads<1>(entries, [&](auto& heads) { claim_for_block(*heads, level, next); });
    while (unsigned count = next.local.close()) {
      bool spilt = count > next.local.capacity;
      if (spilt && threadIdx.x == 0) atomicMax(&next.tally.unspilled, ~level);
      if (spilt || level++ == last) break;
      next.edges = 0;
      next.local.take_step(count, [&](Entry, Offset edge) {
        claim_for_block(search.outgoing.follow(edge), level, next);
      });
    }
  }

 public:
  __device__ Push(const Search& search, Staging<Entry>& block)
      : search(search), queues(search, block) {}

  // Queues the frontier at `level` afresh. From the depths, it forgets any deeper ones.
  __device__ void queue(Origin origin, unsigned level, const unsigned* bitmap, Tally& tally) {
    Frontier next = queues.start(tally);
    i64 nodes = search.outgoing.nodes;
    i64 count = origin == SOURCES ? search.n_sources : origin == DEPTHS ? nodes : (nodes + 31) / 32;
    for (i64 item = grid_warp() * WARP + warp_rank(); item - warp_rank() < count;
         item += grid_size()) {
      int first = item;
      unsigned bits = 0;  // For the nodes from `first` on.
      if (item < count && origin == SOURCES) {
        first = search.sources ? search.sources[item] : search.source;
        bits = atomicMin(search.depth + first, 0) > 0;
      } else if (item < count && origin == DEPTHS) {
        unsigned depth = search.depth[item];
        if (depth > level && depth != UNREACHED) search.depth[item] = UNREACHED;
        bits = depth == level;
      } else if (item < count) {
        first = 32 * item;
        bits = bitmap[item];
      }
      for (; __any_sync(WHOLE_WARP, bits); bits &= bits - 1) {
        next.append({Entry{bits ? search.exits(first + __ffs(bits) - 1) : Range{}}});
      }
    }
    queues.finish(next);
  }

  __device__ void advance(const Tally& frontier, unsigned level, int steps, unsigned* marks,
                          Tally& tally) {
    Frontier next = queues.start(tally);
    if (steps > 1) {
      narrow(frontier.entries, level, steps, next);
    } else if (marks || frontier.edges > grid_size()) {
      wide<4>(frontier.entries, level, marks, next);
    } else {
      wide<1>(frontier.entries, level, nullptr, next);
    }
    queues.finish(next);
  }
};
}  // namespace bfs
