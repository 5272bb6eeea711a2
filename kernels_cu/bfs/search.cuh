// The arguments and the state of search.cu, which its push and its pull share.
#pragma once
#include "common/worklist.cuh"

namespace bfs {
constexpr unsigned UNREACHED = 0xffffffffu;  // -1 to the caller; unsigned, it loses every minimum.

struct Entry {
  Range edges;
};

struct Tally {
  Count edges;         // Out of a push's frontier; into the nodes that a pull left unreached.
  Count found;         // Reached by a pull.
  unsigned entries;    // Queued by a push.
  unsigned unspilled;  // The complement of the first level that a block's queue could not hold.
};

struct Search {
  FIELDS(SearchArgs);

  __device__ bool is_barrier(int node) const { return barriers && barriers[node]; }

  // The edges by which a search leaves a node. Neither load waits for the other.
  __device__ Range exits(int node) const {
    Range row = outgoing.row(node);
    return is_barrier(node) ? Range{} : row;
  }
};

union Shared {
  Staging<Entry> staging;
  // A pull's bitmap words and totals lie over the entries, not the counters.
  unsigned found[LARGE_BLOCK];
  Count by_warp[LARGE_BLOCK / WARP];
};
}  // namespace bfs
