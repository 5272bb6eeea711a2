// The arguments and the state of search.cu, which its push and its pull share.
#pragma once
#include "common/worklist.cuh"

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
  Graph outgoing;
  Graph incoming;
  const int* leads;      // What leads.cu made of these very `incoming` rows: `n_leads` for each.
  const bool* barriers;  // Null if there are none.
  const int* sources;    // Null for just `source`, which then needs no upload.
  int n_sources;
  int source;
  int n_leads;
  unsigned* depth;
  bool* reached;  // Null unless a mask is wanted too.
  Tally* tallies;
  Entry* queues;      // Two, of `queue_length` each.
  unsigned* bitmaps;  // Four, of a bit per node each.
  Report* report;
  i64 edges;
  unsigned queue_length;
  int level;  // 0 starts a search, and any other level resumes one from `depth`.
  int stop;
  int local_capacity;
  int piece_shift;
  int narrow_steps;
  int pull_edges;
  int push_nodes;
  float pull_ratio;
  float mean_degree;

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
  unsigned found[BLOCK];
  Count by_warp[BLOCK / WARP];
};
