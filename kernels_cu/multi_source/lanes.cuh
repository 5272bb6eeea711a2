// The arguments of lanes.cu, and the tables that they point to.
#pragma once
#include "common/local_queue.cuh"
#include "multi_source/bits.cuh"
#include "multi_source/record.cuh"

namespace multi_source {
constexpr int LIVE_WORDS = 32;  // Wider rows fold onto these, which only ever adds live lanes.

// One word of one node's row.
struct alignas(8) Cell {
  int node;
  int word;
};

// Some or all of a node's out-edges, with the bits that they carry.
struct Piece {
  Range edges;
  int word;
  unsigned bits;
};

struct Tally {
  u64 edges;   // Out of the new frontier's cells. A pull may count a long row's twice.
  u64 pulled;  // In-edges, times columns, of the rows that a pull found still wanting bits.
  unsigned pieces;
  unsigned overflowed;        // Whether any block ran out of room to list cells.
  unsigned live[LIVE_WORDS];  // The lanes in the new frontier.
};

struct Level {
  int number;
  int pulls;  // The levels just before it that were pulled.
};

struct Lanes {
  FIELDS(LanesArgs);

  __device__ int columns() const { return words / VECTOR; }
  __device__ i64 at(int node, int word) const { return i64(node) * words + word; }
  __device__ unsigned* frontier(int level) const {
    return frontiers + level % 2 * at(outgoing.nodes, 0);
  }
  __device__ unsigned& list_size(int level, int block) const {
    return list_sizes[level % 2 * gridDim.x + block];
  }
  __device__ Cell* list(int level, int block) const {
    return lists + i64(level % 2 * gridDim.x + block) * list_capacity;
  }

  __device__ bool is_barrier(int node) const { return barriers && barriers[node]; }
  __device__ Range exits(int node) const {
    Range row = outgoing.row(node);
    return is_barrier(node) ? Range{} : row;
  }

  // Whether a pull leaves all of a node's bits in the frontier, and `seen` as it was. The old ones
  // have gone on already, so they do no harm, and a dense level moves two tables in place of four.
  __device__ bool pulls_whole(int node) const { return EXACT && is_whole && !is_barrier(node); }
  __device__ Bits seen_by(Level level, int node, int word) const {
    const unsigned* rows = level.pulls && pulls_whole(node) ? frontier(level.number) : seen;
    return *reinterpret_cast<const Bits*>(rows + at(node, word));
  }
};

__device__ inline Bits& column_at(unsigned* rows, i64 cell) {
  return *reinterpret_cast<Bits*>(rows + cell);
}

__device__ inline Bits column_at(const unsigned* rows, i64 cell) {
  return *reinterpret_cast<const Bits*>(rows + cell);
}
}  // namespace multi_source
