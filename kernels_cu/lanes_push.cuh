// Sparse levels of lanes.cu: single words travel along the out-edges of the cells in a worklist.
#pragma once
#include "lanes.cuh"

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

// Where a step of a narrow round leaves the pieces for the block's next step. Without a queue, or
// once that is full, they go to the frontier.
struct Ahead {
  Piece* queue = nullptr;
  unsigned* count = nullptr;

  __device__ bool keep(const Lanes& lanes, Piece piece) const {
    if (EXACT || !queue || piece.edges.pieces(lanes.piece_shift) > 1) return false;
    unsigned slot = atomicAdd(count, 1);
    if (slot < lanes.local_capacity) queue[slot] = piece;
    return slot < lanes.local_capacity;
  }
};

// Carries each thread's piece along its edges. The whole warp calls it.
__device__ void carry(const Lanes& lanes, Piece piece, Arrivals& arrivals, Ahead ahead) {
  expand<1>(lanes.outgoing, piece.edges, [&](auto& heads, auto& owners, auto&) {
    int word = from_thread(piece.word, owners[0]);
    unsigned bits = from_thread(piece.bits, owners[0]);
    // A load spares most of the atomics, but a narrow step costs only its chain of loads.
    if (heads[0] != NO_NODE && (ahead.queue || bits & ~lanes.seen[lanes.at(heads[0], word)])) {
      arrivals.offer(heads[0], word, bits, [&](Piece next) { return ahead.keep(lanes, next); });
    }
  });
}

// Shares `count` items among `warps` in runs of up to 32: shorter when there are few, so all work.
template <class Fetch>
__device__ void carry_all(const Lanes& lanes, unsigned count, unsigned warp, unsigned warps,
                          Arrivals& arrivals, Ahead ahead, Fetch fetch) {
  unsigned run = min(WARP, (count + warps - 1) / warps);
  for (unsigned first = warp * run; first < count; first += warps * run) {
    unsigned item = first + warp_rank();
    carry(lanes, warp_rank() < run && item < count ? fetch(item) : Piece{}, arrivals, ahead);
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
  for (int i = 0; i < pieces; ++i) {
    lanes.pieces[slot + i] = {whole.edges.piece(i, lanes.piece_shift), whole.word, whole.bits};
  }
  return {};
}

// Each list is shared by warps of different blocks, which evens the lists out level by level.
__device__ void push_cells(const Lanes& lanes, int level, Tally& tally, Arrivals& arrivals,
                           Ahead ahead) {
  unsigned warp = threadIdx.x / WARP;
  int from = (blockIdx.x + 5 * warp) % gridDim.x;
  const Cell* cells = lanes.list(level, from);
  carry_all(lanes, lanes.list_size(level, from), warp, BLOCK / WARP, arrivals, ahead,
            [&](unsigned i) { return take(lanes, level, cells[i], tally); });
}

// A push, after which each block follows its own part of the frontier for some more steps.
__device__ void push_narrow(const Lanes& lanes, int level, Tally& tally, Arrivals& arrivals) {
  __shared__ LocalQueues block;
  if (threadIdx.x < 3) block.counts[threadIdx.x] = 0;
  __syncthreads();
  Ahead ahead{block.pieces[0], block.counts};
  push_cells(lanes, level, tally, arrivals, ahead);
  for (int step = 1; ahead.queue; ++step) {
    __syncthreads();
    unsigned count = min(*ahead.count, lanes.local_capacity);
    const Piece* queued = ahead.queue;
    if (threadIdx.x == 0) block.counts[(step + 1) % 3] = 0;
    bool last = step + 1 >= lanes.narrow_steps || count == 0 || count > lanes.local_capacity / 2;
    ahead = last ? Ahead{} : Ahead{block.pieces[step % 2], block.counts + step % 3};
    carry_all(lanes, count, threadIdx.x / WARP, BLOCK / WARP, arrivals, ahead,
              [&](unsigned i) { return queued[i]; });
  }
}
