// Disjoint sets that many threads join at once. A parent is never larger than its child, so a
// set's root is its smallest member.
#pragma once
#include "common/graph.cuh"

namespace components {
struct Link {
  int node;
  int parent;
};

struct Sets {
  FIELDS(SetsArgs);

  __device__ Link link(int node) const { return {node, parents[node]}; }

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

  // Rem's method: climb on the side with the larger parent, until the two paths meet or that side
  // ends. It seldom reads the root, which every thread would want. A stale load is still an
  // ancestor. Returns the root that it put under another node, or NO_NODE if the two were in one
  // set or the `steps` ran out.
  __device__ int join(int first, int second, unsigned steps = ~0u) const {
    Link high = link(first);
    Link low = link(second);
    for (; high.parent != low.parent && steps; --steps) {
      if (high.parent < low.parent) {
        Link other = high;
        high = low;
        low = other;
      }
      if (high.parent == high.node) {
        high.parent = atomicCAS(parents + high.node, high.node, low.parent);
        if (high.parent == high.node) return high.node;
      } else {
        Link above = link(high.parent);
        if (above.parent != above.node) atomicMin(parents + high.node, above.parent);
        high = above;
      }
    }
    return NO_NODE;
  }

  // Most nodes lie under a root already, which the nearest cache shows.
  __device__ void flatten(int node) const {
    int parent = parents[node];
    if (int above = parents[parent]; above != parent) atomicMin(parents + node, root(above));
  }
};

// One set as a bitmap, which stays in the cache where the parents would not.
struct Giant {
  FIELDS(GiantArgs);

  __device__ bool has(int node) const { return __ldg(members + (node >> 5)) >> (node & 31) & 1; }
};

// Calls `visit(tail_parent, head_parent, edge)` for each edge whose ends have different parents,
// and are not both in `giant`. The grid has a thread for each of the graph's nodes and segments.
template <class Visit>
__device__ void for_crossing_edges(const Graph& graph, const Segments& segments, Sets sets,
                                   Visit visit, Giant giant = {}) {
  constexpr int BATCH = 4;
  RowPart part = segments.part(graph, grid_rank());
  int parent = sets.parents[part.node];
  unsigned within = giant.members ? __ballot_sync(WHOLE_WARP, giant.has(part.node)) : 0;
  expand<BATCH>(graph, part.edges, [&](auto& heads, auto& owners, auto& edges) {
    bool skip[BATCH];
    int theirs[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      skip[i] = heads[i] == NO_NODE || (within >> owners[i] & 1 && giant.has(heads[i]));
    }
#pragma unroll
    for (int i = 0; i < BATCH; ++i) theirs[i] = skip[i] ? NO_NODE : sets.parents[heads[i]];
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      int ours = from_thread(parent, owners[i]);
      if (theirs[i] != NO_NODE && theirs[i] != ours) visit(ours, theirs[i], edges[i]);
    }
  });
}
}  // namespace components
