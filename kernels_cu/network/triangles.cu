// The triangles u < v < w of a graph whose rows ascend, and whose edges lead to the higher end.
//
// For an edge (u, v), each later w of u's row is looked up in v's row. Neighbouring threads bring
// edges into the same v, so that row stays in the cache. Each edge counts the triangles that it
// adds to its head, since the atomics on a hub's own count would queue up.
#include "common/graph.cuh"

namespace network {
struct Triangles {
  FIELDS(TrianglesArgs);
};

__device__ inline unsigned lowest_bits(int count) {
  return __funnelshift_lc(~0u, 0, max(count, 0));
}

extern "C" __global__ void count_triangles(const __grid_constant__ Triangles job) {
  constexpr int BATCH = 4;
  auto weight = [&](Offset edge) { return job.weights ? unsigned(job.weights[edge]) : 1; };
  Range later{}, middle{};
  unsigned own_weight = 0;
  if (grid_rank() < job.count) {
    Offset edge = job.edges[grid_rank()];
    middle = job.graph.row(job.graph.indices[edge]);
    if (middle.size()) later = {edge + 1, job.graph.row(job.tails[edge]).end};
    own_weight = weight(edge);
  }
  Shares shares(later.size());
  int begin = shares.through - later.size();  // Of this thread's look-ups, from the next ones.
  unsigned own = 0;
  unsigned longest = warp_max(later.size() ? middle.size() : 0);
  expand<BATCH>(job.graph, later, [&](auto& heads, auto& owners, auto& edges) {
    Offset found[BATCH];
    int left[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      Range row = from_thread(middle, owners[i]);
      found[i] = heads[i] == NO_NODE ? 0 : row.begin;
      left[i] = heads[i] == NO_NODE ? 1 : row.size();
    }
    for (unsigned span = 1; span < longest; span *= 2) {
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        int half = left[i] >> 1;
        if (__ldg(job.graph.indices + (found[i] + half)) <= heads[i]) found[i] += half;
        left[i] -= half;
      }
    }
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      unsigned count = job.weights ? from_thread(own_weight, owners[i]) : 1;
      bool closes = __ldg(job.graph.indices + found[i]) == heads[i];
      count = closes ? count * weight(edges[i]) * weight(found[i]) : 0;
      if (closes) atomicAdd(job.closed + edges[i], count);
      unsigned mine = lowest_bits(begin + later.size()) & ~lowest_bits(begin);
      for (unsigned size = job.weights ? 8 : 1; size; size /= 2) {
        own += size * __popc(__ballot_sync(WHOLE_WARP, count == size) & mine);
      }
      begin -= WARP;
    }
  });
  if (!own) return;
  atomicAdd(job.closed + later.begin - 1, own);
  atomicAdd(job.counts + job.tails[later.begin], u64(own));
}
}  // namespace network
