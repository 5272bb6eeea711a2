// The layout in which csr.cu reads a matrix.
//
// Long rows are cut into pieces, and 32 pieces make a slice. A slice's entries are interleaved, all
// the first ones and then all the second ones, as in Saad's jagged diagonals: loads coalesce, and
// no padding is read. An entry's column is stored as its number, as its rank by use if a few
// columns are hot, or as one byte if the entries lie on few diagonals. Of doubles such as counts,
// whose low words are all zero, only the high words are stored.
#pragma once
#include "common/graph.cuh"
#include "products/scalar.cuh"
#include "products/slice.cuh"

namespace products {
constexpr int DIAGONALS = 256;
constexpr int NO_DIAGONAL = -2147483647 - 1;

struct Matrix {
  FIELDS(MatrixArgs);
};

// A thread's walk through its piece of a slice. The whole warp walks together.
struct JaggedPiece {
  unsigned piece = blockIdx.x * BLOCK + threadIdx.x;
  Slice slice{};
  int left = 0;
  int taken = 0;  // By the whole warp.

  __device__ explicit JaggedPiece(const Matrix& a) {
    if (piece - warp_rank() < a.n_pieces) slice = a.slices[piece / WARP];
    if (piece < a.n_pieces) left = a.lengths[piece];
  }

  __device__ i64 origin() const { return i64(slice.first_line) * WARP; }
  __device__ int destination(const Matrix& a) const {
    if (piece >= a.n_pieces) return 0;
    return slice.first_row < 0 ? a.destinations[piece] : slice.first_row + warp_rank();
  }
  __device__ bool any_left() const { return __any_sync(WHOLE_WARP, left > 0); }

  // Where the piece's next entry lies, counted from `origin`, if it has one left.
  __device__ int next() {
    unsigned taking = __ballot_sync(WHOLE_WARP, left-- > 0);
    int entry = taken + voters_before(taking);
    taken += __popc(taking);
    return entry;
  }
};

// These serve only if a Scalar is a double.
__device__ inline Scalar from_high_word(int word) {
  int words[4] = {0, word};
  Scalar value;
  memcpy(&value, words, sizeof(value));
  return value;
}

__device__ inline void store_high_word(const Matrix& a, i64 place, Scalar value) {
  int words[4] = {};
  memcpy(words, &value, sizeof(value));
  a.high_words[place] = words[1];
  if (words[0]) *a.has_failed = 1;
}

// A diagonal's slot. Which one it gets varies between runs, but no sum depends on that.
__device__ int slot_of(int diagonal, int* table, int& has_failed) {
#pragma unroll 1
  for (int probe = 0; probe < DIAGONALS && !has_failed; ++probe) {
    int slot = ((diagonal * 0x9e3779b9u >> 24) + probe) % DIAGONALS;
    int held = table[slot];
    if (held == NO_DIAGONAL) held = atomicCAS(table + slot, NO_DIAGONAL, diagonal);
    if (held == NO_DIAGONAL || held == diagonal) return slot;
  }
  has_failed = 1;
  return 0;
}

// Fills the jagged arrays, or gives up once the matrix proves not to suit a compact form.
__device__ void fill_slices(const Matrix& a) {
  constexpr int BATCH = 16;  // A thread uses up its cache lines before other threads evict them.
  if (a.has_failed && __any_sync(WHOLE_WARP, *a.has_failed)) return;
  JaggedPiece walk(a);
  int row = walk.destination(a);
  for (Offset from = walk.left ? a.starts[walk.piece] : 0; walk.any_left();) {
    int count = walk.left;
    int columns[BATCH];
    Scalar values[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      columns[i] = i < count ? __ldg(a.indices + from + i) : 0;
      values[i] = i < count ? a.values[from + i] : Scalar{};
    }
    if (count > BATCH) from += BATCH;
#pragma unroll
    for (int i = 0; i < BATCH; ++i) columns[i] = a.ranks ? __ldg(a.ranks + columns[i]) : columns[i];
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      i64 to = walk.origin() + walk.next();
      if (i >= count) continue;
      if (a.diagonals) {
        a.jagged_slots[to] = slot_of(columns[i] - row, a.diagonals, *a.has_failed);
      } else {
        a.jagged_indices[to] = columns[i];
      }
      if (a.high_words) {
        store_high_word(a, to, values[i]);
      } else {
        a.jagged_values[to] = values[i];
      }
    }
  }
}
}  // namespace products
