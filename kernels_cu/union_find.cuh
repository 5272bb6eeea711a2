// Disjoint sets that many threads join at once. A parent is never larger than its child, so a
// set's root is its smallest member.
#pragma once
#include "graph.cuh"

struct Sets {
  int* parents;

  // Halves the path as it goes. The minimum keeps a late write from undoing a better one.
  __device__ int root(int node) const {
    int parent = __ldcg(parents + node);
    while (parent != node) {
      int grandparent = __ldcg(parents + parent);
      if (grandparent == parent) break;
      atomicMin(parents + node, grandparent);
      node = grandparent;
      parent = __ldcg(parents + node);
    }
    return parent;
  }

  // Returns the root that this call put under another, or NO_NODE if the two were in one set.
  __device__ int join(int first, int second) const {
    for (;;) {
      first = root(first);
      second = root(second);
      if (first == second) return NO_NODE;
      int larger = max(first, second);
      if (atomicCAS(parents + larger, larger, min(first, second)) == larger) return larger;
    }
  }

  __device__ void flatten(int node) const { atomicMin(parents + node, root(node)); }
};

// Calls `visit(tail, tail_parent, head_parent, edge)` for each edge whose ends have different
// parents. The grid has a thread for each of the graph's nodes and tails.
template <class Visit>
__device__ void for_crossing_edges(const Graph& graph, const Tails& tails, Sets sets, Visit visit) {
  constexpr int BATCH = 4;
  RowPart part = tails.part(graph, grid_rank());
  int parent = sets.parents[part.node];
  expand<BATCH>(graph, part.edges, [&](auto& heads, auto& owners, auto& edges) {
    int theirs[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; ++i)
      theirs[i] = heads[i] == NO_NODE ? NO_NODE : sets.parents[heads[i]];
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      int tail = from_thread(part.node, owners[i]);
      int ours = from_thread(parent, owners[i]);
      if (theirs[i] != NO_NODE && theirs[i] != ours) visit(tail, ours, theirs[i], edges[i]);
    }
  });
}
