// A view of a graph, and the one frontier expansion that every push is built on.
#pragma once
#include "warp.cuh"

using Offset = int;  // A position among the edges.
constexpr int NO_NODE = -1;

struct alignas(2 * sizeof(Offset)) Range {
  Offset begin;
  Offset end;

  __device__ int size() const { return end - begin; }
  __device__ Range first(int count) const { return {begin, begin + min(size(), count)}; }
  __device__ Range after(int count) const { return {begin + min(size(), count), end}; }
};

struct Graph {
  const Offset* indptr;
  const int* indices;
  const unsigned* kinds;  // Null if every edge passes.
  unsigned allow;
  int nodes;

  __device__ Range row(int node) const { return {__ldg(indptr + node), __ldg(indptr + node + 1)}; }

  // The far end of a range's edge, or NO_NODE if it does not pass or is beyond the range.
  __device__ int neighbour(Range range, int position) const {
    if (position >= range.size()) return NO_NODE;
    int node = __ldg(indices + range.begin + position);
    return !kinds || (__ldg(kinds + range.begin + position) & allow) ? node : NO_NODE;
  }
};

// Long rows cut into pieces of `length` edges, so that no thread has to walk a whole hub. Only the
// pieces after a row's first are listed.
struct Tails {
  const int* nodes;
  const Offset* begins;
  int count;
  int length;

  __device__ Range piece(const Graph& graph, int tail) const {
    return Range{begins[tail], graph.row(nodes[tail]).end}.first(length);
  }
};

// Each thread brings a range, and the warp shares their edges evenly. The whole warp calls
// `visit(heads, owners)` with BATCH edges a thread: their far ends, or NO_NODE, and the threads
// that brought them.
template <int BATCH, class Visit>
__device__ void expand(const Graph& graph, Range range, Visit visit) {
  Shares shares(range.size());
  Offset origin = range.end - shares.through;  // Where item 0 would lie if it were this thread's.
  for (int first = 0; first < shares.total; first += BATCH * WARP) {
    int heads[BATCH];
    int owners[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      int item = first + i * WARP + warp_rank();
      owners[i] = shares.owner(item);
      Offset begin = from_thread(origin, owners[i]);
      heads[i] = graph.neighbour(Range{begin, begin + shares.total}, item);
    }
    visit(heads, owners);
  }
}
