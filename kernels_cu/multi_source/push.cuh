// Sparse levels of lanes.cu: single words travel along the out-edges of the cells in a worklist.
#pragma once
#include "multi_source/arrivals.cuh"

namespace multi_source {
// Lists the frontier's cells and clears the other table, as a push expects. On a first launch it
// also makes the frontier, from `start`. After whole pulls, it parts the new bits from the old.
__device__ void collect(const Lanes& lanes, Level level, Arrivals& arrivals) {
  const unsigned* start = level.number == 0 ? lanes.start : nullptr;
  for_my_column(lanes.columns(), [&](int column, unsigned node, unsigned stride) {
    int word = column * VECTOR;
    for (; node < lanes.outgoing.nodes; node += stride) {
      i64 cell = lanes.at(node, word);
      Bits bits = column_at(start ? start : lanes.frontier(level.number), cell);
      bool is_whole = level.pulls && lanes.pulls_whole(node);
      Bits old = is_whole ? lanes.seen_by({level.number - 1, level.pulls - 1}, node, word) : Bits{};
      column_at(lanes.frontier(level.number + 1), cell) = {};
      if (start || is_whole) column_at(lanes.seen, cell) = bits;
      bits = bits.without(old);
      Offset exits = bits.any() ? lanes.exits(node).size() : 0;
      if (start) {
        bits = arrivals.settle(node, word, bits, exits);
      } else {
        bits = exits ? bits : Bits{};
        arrivals.add_edges(bits, exits);
      }
      if (start || is_whole) column_at(lanes.frontier(level.number), cell) = bits;
      for (int i = 0; i < VECTOR; ++i) {
        if (bits.words[i]) arrivals.enqueue({int(node), word + i});
      }
    }
  });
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

// Calls `arrive(node, word, bits)` at the end of each edge of the frontier's cells or, if there are
// `pieces`, of those. Each list of cells is shared by warps of different blocks, which evens the
// lists out level by level.
template <class Arrive>
__device__ void push(const Lanes& lanes, int level, unsigned pieces, Tally& tally, Arrive arrive) {
  int from = (blockIdx.x + threadIdx.x / WARP * 5) % gridDim.x;
  const Cell* cells = lanes.list(level, from);
  unsigned count = pieces ? pieces : lanes.list_size(level, from);
  unsigned warp = pieces ? grid_warp() : threadIdx.x / WARP;
  unsigned warps = pieces ? grid_warps() : LARGE_BLOCK / WARP;
  unsigned run = min(WARP, (count + warps - 1) / warps);  // Shorter for a few, so that all work.
  for (unsigned first = warp * run; first < count; first += warps * run) {
    Piece piece{};
    if (unsigned item = first + warp_rank(); warp_rank() < run && item < count) {
      piece = pieces ? lanes.pieces[item] : take(lanes, level, cells[item], tally);
    }
    expand<1>(lanes.outgoing, piece.edges, [&](auto& heads, auto& owners, auto&) {
      int word = from_thread(piece.word, *owners);
      unsigned bits = from_thread(piece.bits, *owners);
      if (*heads != NO_NODE) arrive(*heads, word, bits);
    });
  }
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
  push(lanes, level, 0, tally, offer);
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
