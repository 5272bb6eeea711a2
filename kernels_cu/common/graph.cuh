// A view of a graph, and the one frontier expansion that every wide push is built on.
#pragma once
#include "common/warp.cuh"

// A position among the edges, and a number of them. 32 bits halve the queues, so they are used
// wherever they suffice.
#if OFFSET_BYTES == 4
using Offset = int;
using Count = unsigned;
#else
using Offset = i64;
using Count = u64;
#endif

constexpr int NO_NODE = -1;
constexpr Offset NO_EDGE = -1;

struct alignas(2 * sizeof(Offset)) Range {
  Offset begin;
  Offset end;

  __device__ Offset size() const { return end - begin; }
  __device__ Range first(Offset count) const { return {begin, begin + min(size(), count)}; }
  __device__ Range after(Offset count) const { return {begin + min(size(), count), end}; }

  // The range cut into pieces of 2^shift edges.
  __device__ int pieces(int shift) const { return (Count(size()) + (1u << shift) - 1) >> shift; }
  __device__ Range piece(int number, int shift) const {
    return after(Offset(number) << shift).first(1 << shift);
  }
};

struct Graph {
  FIELDS(GraphArgs);

  __device__ Range row(int node) const { return {__ldg(indptr + node), __ldg(indptr + node + 1)}; }

  __device__ int tail_of(Offset edge) const {
    return first_where(0, nodes - 1, [&](int node) { return __ldg(indptr + node + 1) > edge; });
  }

  // The far ends of N edges: NO_NODE for NO_EDGE and for an edge that does not pass. All the
  // loads are issued before any is used. If it STREAMS, the cache keeps other data in preference.
  template <bool STREAMS = false, int N>
  __device__ void follow(const Offset (&edges)[N], int (&ends)[N]) const {
#pragma unroll
    for (int i = 0; i < N; ++i) {
      const int* end = indices + edges[i];
      ends[i] = edges[i] == NO_EDGE ? NO_NODE : STREAMS ? __ldcs(end) : __ldg(end);
    }
    if (!kinds) return;
    unsigned masks[N];
#pragma unroll
    for (int i = 0; i < N; ++i) masks[i] = edges[i] == NO_EDGE ? 0 : __ldg(kinds + edges[i]);
#pragma unroll
    for (int i = 0; i < N; ++i) ends[i] = masks[i] & allow ? ends[i] : NO_NODE;
  }

  __device__ int follow(Offset edge) const {
    int end[1];
    follow({edge}, end);
    return *end;
  }

  // The same for N of a range's edges, `stride` apart from `position` on.
  template <int N>
  __device__ void follow(Range range, int position, int stride, int (&ends)[N]) const {
    Offset edges[N];
#pragma unroll
    for (int i = 0; i < N; ++i, position += stride) {
      edges[i] = position < range.size() ? range.begin + position : NO_EDGE;
    }
    follow(edges, ends);
  }
};

// A node and some or all of its edges.
struct RowPart {
  Range edges;
  int node;
};

// Long rows cut into segments of `length` edges, so that no thread has to walk a whole hub. Only
// the segments after a row's first are listed.
struct Segments {
  FIELDS(SegmentsArgs);

  __device__ Range edges(const Graph& graph, int segment) const {
    return Range{begins[segment], graph.row(nodes[segment]).end}.first(length);
  }

  // The first that is listed for a long row.
  __device__ int first_of(int node) const {
    return first_where(0, count, [&](int segment) { return __ldg(nodes + segment) >= node; });
  }

  // The rows' first segments, then the listed ones, then empty ones.
  __device__ RowPart part(const Graph& graph, i64 slot) const {
    i64 segment = slot - graph.nodes;
    if (segment < 0) return {graph.row(slot).first(length), int(slot)};
    return segment < count ? RowPart{edges(graph, segment), nodes[segment]} : RowPart{};
  }
};

// Each thread brings a piece of a row, and the warp shares their edges evenly. The whole warp calls
// `visit(heads, owners, edges)` with BATCH edges a thread: their far ends, or NO_NODE, the threads
// that brought them, and their positions.
template <int BATCH, bool STREAMS = false, class Visit>
__device__ void expand(const Graph& graph, Range range, Visit visit) {
  Shares shares(range.size());
  Offset origin = range.end - shares.through;  // Where item 0 would lie if it were this thread's.
  for (int first = 0; first < shares.total; first += BATCH * WARP) {
    Offset edges[BATCH];
    int heads[BATCH];
    int owners[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      int item = first + i * WARP + warp_rank();
      owners[i] = shares.owner(item);
      Offset begin = from_thread(origin, owners[i]);
      edges[i] = item < shares.total ? begin + item : NO_EDGE;
    }
    graph.follow<STREAMS>(edges, heads);
    visit(heads, owners, edges);
  }
}
