// Bottom-up levels of search.cu: each unreached node looks for a neighbour in the frontier.
#pragma once
#include "bfs/search.cuh"

namespace bfs {
class Pull {
  static constexpr int BATCH = 2;   // Neighbours that a thread tests at once.
  static constexpr int ALONE = 32;  // Neighbours that it tests before its warp helps.

  const Search& search;
  int words;
  int side = 0;  // Which of the first two bitmaps holds the frontier.

  __device__ unsigned* bitmap(int which) const { return search.bitmaps + i64(which) * words; }
  __device__ unsigned* unreached() const { return bitmap(2); }
  __device__ unsigned* barriers() const { return bitmap(3); }

  // Whether any of BATCH neighbours, `stride` apart from `position` on, is in the frontier.
  __device__ bool probe(Range row, int position, int stride) const {
    int nodes[BATCH];
    search.incoming.follow(row, position, stride, nodes);
    if (search.passing) {
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        Offset edge = row.begin + min(Offset(position + i * stride), row.size() - 1);
        if (!(__ldg(search.passing + (edge >> 5)) >> (edge & 31) & 1)) nodes[i] = NO_NODE;
      }
    }
    unsigned near[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; ++i) near[i] = nodes[i] == NO_NODE ? 0 : frontier()[nodes[i] >> 5];
    unsigned hit = 0;
#pragma unroll
    for (int i = 0; i < BATCH; ++i) hit |= near[i] >> (nodes[i] & 31);
    return hit & 1;
  }

  // Each thread brings a word of `open` nodes, and the warp deals out their set bits. The whole
  // warp calls `hits(node)`, with NO_NODE for none. A hit gets `level` and a bit in `found`.
  template <class Hits>
  __device__ void deal(unsigned open, int first, unsigned level, unsigned* found, Hits hits) const {
    __syncwarp();
    Shares shares(__popc(open));
    for (int item = warp_rank(); item - warp_rank() < shares.total; item += WARP) {
      int owner = shares.owner(item);
      int skip = item - from_thread(shares.through - __popc(open), owner);
      int bit = nth_set_bit(from_thread(open, owner), skip);
      int node = 32u * (first + owner * grid_warps()) + bit;
      if (hits(item < shares.total ? node : NO_NODE)) {
        search.depth[node] = level;
        atomicOr(found + owner, 1u << bit);
      }
    }
    __syncwarp();
  }

  // The whole warp calls it, each thread with a row that may be empty.
  __device__ bool touches_frontier(Range row) const {
    bool hit = false;
    for (int position = 0; position < row.first(ALONE).size() && !hit; position += BATCH) {
      hit = probe(row, position, 1);
    }
    unsigned waiting = __ballot_sync(WHOLE_WARP, !hit && row.size() > ALONE);
    for (; waiting; waiting &= waiting - 1) {
      int owner = __ffs(waiting) - 1;
      Range rest = from_thread(row, owner).after(ALONE);
      bool any = false;
      for (; rest.size() && !any; rest = rest.after(BATCH * WARP)) {
        any = __any_sync(WHOLE_WARP, probe(rest, warp_rank(), WARP));
      }
      if (warp_rank() == owner) hit = any;
    }
    return hit;
  }

 public:
  __device__ explicit Pull(const Search& search)
      : search(search), words((unsigned(search.incoming.nodes) + 31) / 32) {}

  __device__ const unsigned* frontier() const { return bitmap(side); }

  // The bitmap that `prepare` leaves alone, for a push to mark. It is clear after a grid barrier.
  __device__ unsigned* clear_marks() const {
#pragma unroll 1
    for (int word = grid_rank(); word < words; word += grid_size()) bitmap(side ^ 1)[word] = 0;
    return bitmap(side ^ 1);
  }

  // Turns the depths into bitmaps, once the unreached nodes in `marks`, if any, have got `level`.
  // Nodes with no in-edges are left out for good.
  __device__ void prepare(unsigned level, const unsigned* marks) const {
    constexpr int BATCH = 4;
    for (int first = grid_warp() * BATCH; first < words; first += BATCH * grid_warps()) {
      unsigned depths[BATCH];
      Range rows[BATCH];
      bool barrier[BATCH];
      bool marked[BATCH];
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        // Repeating the last node keeps branches from coming between the loads.
        int node = min(32u * (first + i) + warp_rank(), search.incoming.nodes - 1u);
        depths[i] = search.depth[node];
        rows[i] = search.incoming.row(node);
        barrier[i] = search.is_barrier(node);
        marked[i] = marks && marks[node >> 5] >> warp_rank() & 1;
      }
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        unsigned node = 32u * (first + i) + warp_rank();
        bool exists = node < search.incoming.nodes;
        if (exists && marked[i] && depths[i] == UNREACHED) search.depth[node] = depths[i] = level;
        unsigned current = __ballot_sync(WHOLE_WARP, depths[i] == level);
        unsigned open =
            __ballot_sync(WHOLE_WARP, exists && depths[i] == UNREACHED && rows[i].size());
        unsigned closed = __ballot_sync(WHOLE_WARP, barrier[i]);
        if (warp_rank() == 0 && first + i < words) {
          bitmap(side)[first + i] = current & ~closed;
          unreached()[first + i] = open;
          barriers()[first + i] = closed;
        }
      }
    }
  }

  // A warp takes 32 words at a time, and a nearly finished search costs little.
  __device__ void advance(unsigned level, Shared& shared, Tally& tally) {
    unsigned* found = shared.found + threadIdx.x - warp_rank();
    unsigned n_found = 0;
    Count edges_left = 0;
    for (int first = grid_warp(); first < words; first += WARP * grid_warps()) {
      int word = first + warp_rank() * grid_warps();
      unsigned open = word < words ? unreached()[word] : 0;
      found[warp_rank()] = 0;
      deal(open, first, level + 1, found, [&](int node) {
        Range row = node == NO_NODE ? Range{} : search.incoming.row(node);
        bool hit = touches_frontier(row);
        if (!hit) edges_left += row.size();
        return hit;
      });
      if (word < words) {
        unsigned reached = found[warp_rank()];
        n_found += __popc(reached);
        unreached()[word] = open & ~reached;
        bitmap(side ^ 1)[word] = search.barriers ? reached & ~barriers()[word] : reached;
      }
    }
    side ^= 1;
    add_up(n_found, &tally.found, shared);
    add_up(edges_left, &tally.edges, shared);
  }

 private:
  // One atomic per block, since thousands on one address would outlast a short level.
  __device__ static void add_up(Count value, Count* total, Shared& shared) {
    value = warp_sum(value);
    __syncthreads();
    if (warp_rank() == 0) shared.by_warp[threadIdx.x / WARP] = value;
    __syncthreads();
    if (threadIdx.x < WARP) {
      value = warp_sum(threadIdx.x < LARGE_BLOCK / WARP ? shared.by_warp[threadIdx.x] : 0);
      if (threadIdx.x == 0 && value) atomicAdd(total, value);
    }
  }
};
}  // namespace bfs
