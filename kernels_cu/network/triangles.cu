// The triangles u < v < w of a graph whose rows ascend, and whose edges lead to the higher end.
//
// For an edge (u, v), each later w of u's row is looked up in v's row. Neighbouring threads bring
// edges into the same v, so that row stays in the cache. The highest nodes, which most look-ups are
// for, have their rows as bits too. Each edge counts the triangles that it adds to its head, since
// the atomics on a hub's own count would queue up.
#include "common/graph.cuh"

namespace network {
struct Triangles {
  FIELDS(TrianglesArgs);

  __device__ unsigned* word(int tail, int head) const {
    return bits + i64(tail - first_hub) * row_words + (head - first_hub) / 32;
  }
  __device__ unsigned bit(int head) const { return 1u << (head - first_hub) % 32; }
  __device__ unsigned weight(Offset edge) const { return weights ? unsigned(weights[edge]) : 1; }
};

extern "C" __global__ void mark_hubs_edges(const Triangles job) {
  i64 end = job.graph.indptr[job.graph.nodes];
  for (i64 edge = job.graph.indptr[job.first_hub] + grid_rank(); edge < end; edge += grid_size()) {
    int head = job.graph.indices[edge];
    atomicOr(job.word(job.tails[edge], head), job.bit(head));
  }
}

// The weight of each head's edge in the row of its owner, or 0. No row is longer than `longest`.
template <int N>
__device__ void search_rows(const Triangles& job, Range mine, unsigned longest,
                            const int (&heads)[N], const int (&owners)[N], unsigned (&weights)[N]) {
  Offset found[N];
  int left[N];
#pragma unroll
  for (int i = 0; i < N; ++i) {
    Range row = from_thread(mine, owners[i]);
    found[i] = heads[i] == NO_NODE ? 0 : row.begin;
    left[i] = heads[i] == NO_NODE ? 1 : row.size();
  }
  for (unsigned span = 1; span < longest; span *= 2) {
#pragma unroll
    for (int i = 0; i < N; ++i) {
      int half = left[i] >> 1;
      if (__ldg(job.graph.indices + (found[i] + half)) <= heads[i]) found[i] += half;
      left[i] -= half;
    }
  }
#pragma unroll
  for (int i = 0; i < N; ++i) {
    weights[i] = __ldg(job.graph.indices + found[i]) == heads[i] ? job.weight(found[i]) : 0;
  }
}

__device__ inline unsigned lowest_bits(int count) {
  return __funnelshift_lc(~0u, 0, max(count, 0));
}

extern "C" __global__ void count_triangles(const __grid_constant__ Triangles job) {
  constexpr int BATCH = 4;
  Range later{}, row{};
  int middle = NO_NODE;
  if (grid_rank() < job.count) {
    Offset edge = job.edges[grid_rank()];
    row = job.graph.row(middle = job.graph.indices[edge]);
    if (row.size()) later = {edge + 1, job.graph.row(job.tails[edge]).end};
  }
  bool by_bits = job.bits && __all_sync(WHOLE_WARP, !later.size() || middle >= job.first_hub);
  unsigned longest = warp_max(later.size() ? row.size() : 0);
  int begin = Shares(later.size()).through - later.size();  // Of its look-ups, from the next 32.
  unsigned own = 0;
  expand<BATCH>(job.graph, later, [&](auto& heads, auto& owners, auto& edges) {
    unsigned counts[BATCH];
    if (by_bits) {
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        int tail = from_thread(middle, owners[i]);
        counts[i] = heads[i] != NO_NODE && __ldg(job.word(tail, heads[i])) & job.bit(heads[i]);
      }
    } else {
      search_rows(job, row, longest, heads, owners, counts);
    }
#pragma unroll
    for (int i = 0; i < BATCH; ++i, begin -= WARP) {
      if (job.weights) {
        Offset first = from_thread(later.begin, owners[i]) - 1;
        if (counts[i]) counts[i] *= job.weight(first) * job.weight(edges[i]);
      }
      if (counts[i]) atomicAdd(job.closed + edges[i], counts[i]);
      unsigned mine = lowest_bits(begin + later.size()) & ~lowest_bits(begin);
      for (unsigned size = job.weights ? 8 : 1; size; size /= 2) {
        own += size * __popc(__ballot_sync(WHOLE_WARP, counts[i] == size) & mine);
      }
    }
  });
  if (!own) return;
  atomicAdd(job.closed + later.begin - 1, own);
  atomicAdd(job.counts + job.tails[later.begin], u64(own));
}
}  // namespace network
