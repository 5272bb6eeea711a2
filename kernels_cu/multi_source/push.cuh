// Sparse levels of lanes.cu: single words travel along the out-edges of the cells in a worklist.
#pragma once
#include "multi_source/arrivals.cuh"

namespace multi_source {
// Lists the frontier's cells and clears the other table, as a push expects. On a first launch it
// also makes the frontier, from `start`.
__device__ void collect(const Lanes& lanes, int level, const unsigned* start, Arrivals& arrivals) {
  for_my_column(lanes.columns(), [&](int column, unsigned node, unsigned stride) {
    int word = column * VECTOR;
    for (; node < lanes.outgoing.nodes; node += stride) {
      i64 cell = lanes.at(node, word);
      Bits bits = column_at(start ? start : lanes.frontier(level), cell);
      column_at(lanes.frontier(level + 1), cell) = {};
      Offset exits = bits.any() ? lanes.exits(node).size() : 0;
      if (start) {
        column_at(lanes.seen, cell) = bits;
        bits = arrivals.settle(node, word, bits, exits);
        column_at(lanes.frontier(level), cell) = bits;
      } else {
        arrivals.add_edges(bits, exits);
      }
      for (int i = 0; i < VECTOR; ++i) {
        if (bits.words[i]) arrivals.enqueue({int(node), word + i});
      }
    }
  });
}

// Shares `count` pieces among `warps` in runs of up to 32: shorter when there are few, so all work.
// Calls `arrive(node, word, bits)` at the end of each of their edges.
template <class Arrive, class Fetch>
__device__ void carry(const Lanes& lanes, unsigned count, unsigned warp, unsigned warps,
                      Arrive arrive, Fetch fetch) {
  unsigned run = min(WARP, (count + warps - 1) / warps);
  for (unsigned first = warp * run; first < count; first += warps * run) {
    unsigned item = first + warp_rank();
    Piece piece = warp_rank() < run && item < count ? fetch(item) : Piece{};
    expand<1>(lanes.outgoing, piece.edges, [&](auto& heads, auto& owners, auto&) {
      int word = from_thread(piece.word, *owners);
      unsigned bits = from_thread(piece.bits, *owners);
      if (*heads != NO_NODE) arrive(*heads, word, bits);
    });
  }
}

__device__ void clear_rows(const Lanes& lanes) {
  for (i64 cell = grid_rank() * VECTOR; cell < lanes.at(lanes.outgoing.nodes, 0);
       cell += grid_size() * VECTOR) {
    column_at(lanes.seen, cell) = {};
    column_at(lanes.frontier(0), cell) = column_at(lanes.frontier(1), cell) = {};
  }
}

__device__ void place_sources(const Lanes& lanes, Arrivals& arrivals) {
  for (int lane = grid_rank(); lane < lanes.n_sources; lane += grid_size()) {
    arrivals.offer(lanes.sources[lane], lane / 32, 1u << lane % 32);
  }
}

// Takes a cell out of the frontier. A hub's edges are put off, as pieces for the whole grid.
__device__ Piece take(const Lanes& lanes, int level, Cell cell, Tally& tally) {
  unsigned& word = lanes.frontier(level)[lanes.at(cell.node, cell.word)];
  Piece whole{lanes.outgoing.row(cell.node), cell.word, word};
  word = 0;
  int pieces = whole.edges.pieces(lanes.piece_shift);
  if (pieces <= 1) return whole;
  unsigned slot = atomicAdd(&tally.pieces, pieces);
#pragma unroll 1
  for (int i = 0; i < pieces; ++i) {
    lanes.pieces[slot + i] = {whole.edges.piece(i, lanes.piece_shift), whole.word, whole.bits};
  }
  return {};
}

// Each list is shared by warps of different blocks, which evens the lists out level by level.
template <class Arrive>
__device__ void push_cells(const Lanes& lanes, int level, Tally& tally, Arrive arrive) {
  unsigned warp = threadIdx.x / WARP;
  int from = (blockIdx.x + 5 * warp) % gridDim.x;
  const Cell* cells = lanes.list(level, from);
  carry(lanes, lanes.list_size(level, from), warp, LARGE_BLOCK / WARP, arrive,
        [&](unsigned i) { return take(lanes, level, cells[i], tally); });
}

template <class Arrive>
__device__ void push_hubs(const Lanes& lanes, unsigned pieces, Arrive arrive) {
  carry(lanes, pieces, grid_warp(), grid_warps(), arrive,
        [&](unsigned i) { return lanes.pieces[i]; });
}

// A push, after which each block follows its own part of the frontier for some more steps. Hubs,
// and what does not fit, go to the frontier.
__device__ void push_narrow(const Lanes& lanes, int level, Tally& tally, Arrivals& arrivals) {
  __shared__ LocalQueues<Piece> block;
  if (threadIdx.x == 0) block.clear();
  __syncthreads();
  LocalQueue<Piece> queue{block, unsigned(lanes.local_capacity)};
  bool last = false;
  auto keep = [&](Piece piece) {
    return !last && piece.edges.pieces(lanes.piece_shift) == 1 && queue.push(piece);
  };
  auto offer = [&](int node, int word, unsigned bits) { arrivals.offer(node, word, bits, keep); };
  push_cells(lanes, level, tally, offer);
  while (!last) {
    unsigned count = min(queue.close(), queue.capacity);
    last = queue.step + 2 >= lanes.narrow_steps || count == 0 || count > queue.capacity / 2;
    queue.take_step(count, [&](Piece piece, Offset edge) {
      int head = lanes.outgoing.follow(edge);
      if (head != NO_NODE) offer(head, piece.word, piece.bits);
    });
  }
}
}  // namespace multi_source
