// y = A x for a CSR matrix, with the same bits on every run.
//
// Long rows are cut into pieces, whose sums a second kernel adds in order. For a vector, a block
// streams a tile of whole pieces, leaves the products in shared memory and sums them from there,
// as in Greathouse and Daga's CSR-Stream. For several columns, threads walk a piece side by side.
#include "graph.cuh"
#include "scalar.cuh"

constexpr int BLOCK = 256;
constexpr int TILE_ENTRIES = 2048;
constexpr int TILE_PIECES = TILE_ENTRIES / 2;

struct alignas(16) Tile {
  int first_piece;
  Offset first_entry;
  int first_row;  // Negative if the tile holds part of a long row.
};

struct Matrix {
  const int* indices;
  const Scalar* values;
  const Offset* starts;     // Of the pieces, and the end of the last.
  const int* destinations;  // A piece's row, or the complement of its partial sum's position.
  const Tile* tiles;
  const int* long_rows;
  const int* long_starts;  // Where each long row's partial sums start, and the last one's end.
  int n_pieces;
  int n_long_rows;
};

struct CsrProduct {
  Matrix a;
  Operands io;

  __device__ void store(int destination, i64 column, Sum sum) const {
    if (destination >= 0) {
      io.y[destination * io.y_stride + column] = Scalar(sum);
    } else {
      io.partials[~destination * io.columns + column] = sum;
    }
  }
};

extern "C" __global__ void __launch_bounds__(BLOCK) multiply_vector(const CsrProduct job) {
  constexpr int BATCH = TILE_ENTRIES / BLOCK;
  __shared__ Sum products[TILE_ENTRIES];
  __shared__ unsigned short starts[TILE_PIECES + 1];
  Tile tile = job.a.tiles[blockIdx.x];
  Tile next = job.a.tiles[blockIdx.x + 1];
  int entries = next.first_entry - tile.first_entry;
  int pieces = next.first_piece - tile.first_piece;

  // Every load is issued before the first is used.
  int columns[BATCH];
  Scalar values[BATCH];
  Offset piece_starts[TILE_PIECES / BLOCK];
#pragma unroll
  for (int i = 0; i < BATCH; ++i) {
    int entry = i * BLOCK + threadIdx.x;
    columns[i] = entry < entries ? __ldcs(job.a.indices + tile.first_entry + entry) : 0;
    values[i] = entry < entries ? stream(job.a.values + tile.first_entry + entry) : Scalar{};
  }
#pragma unroll
  for (int i = 0; i < TILE_PIECES / BLOCK; ++i) {
    int piece = i * BLOCK + threadIdx.x;
    piece_starts[i] = piece < pieces ? __ldcs(job.a.starts + tile.first_piece + piece) : 0;
  }
  Scalar factors[BATCH];
#pragma unroll
  for (int i = 0; i < BATCH; ++i) {
    factors[i] =
        i * BLOCK + threadIdx.x < entries ? job.io.x[columns[i] * job.io.x_stride] : Scalar{};
  }
#pragma unroll
  for (int i = 0; i < TILE_PIECES / BLOCK; ++i) {
    int piece = i * BLOCK + threadIdx.x;
    if (piece < pieces) starts[piece] = piece_starts[i] - tile.first_entry;
  }
  if (threadIdx.x == 0) starts[pieces] = entries;
#pragma unroll
  for (int i = 0; i < BATCH; ++i) {
    int entry = i * BLOCK + threadIdx.x;
    if (entry < entries) products[entry] = multiply<Sum>(values[i], factors[i]);
  }
  __syncthreads();

  int shift = 0;  // The fewer the pieces, the more threads share each.
  while (shift < 5 && pieces << (shift + 1) <= BLOCK) ++shift;
  int width = 1 << shift;
  int member = threadIdx.x & (width - 1);
  for (int first = 0; first < pieces; first += BLOCK) {
    int piece = first + (threadIdx.x >> shift);
    int destination = tile.first_row + piece;
    Sum sum{};
    if (piece < pieces) {
      if (tile.first_row < 0) destination = job.a.destinations[tile.first_piece + piece];
      int end = starts[piece + 1];
      for (int entry = starts[piece] + member; entry < end; entry += width)
        sum = sum + products[entry];
    }
    sum = group_total(sum, width);
    if (piece < pieces && member == 0) job.store(destination, 0, sum);
  }
}

// A thread takes two columns of a piece, half a row apart, so that both loads stay coalesced.
extern "C" __global__ void __launch_bounds__(BLOCK) multiply_block(const CsrProduct job) {
  constexpr int BATCH = 4;
  int half = (job.io.columns + 1) / 2;
  for_my_column(half, [&](int left, unsigned piece, unsigned stride) {
    i64 right = min(i64(left) + half, job.io.columns - 1);
    for (; piece < job.a.n_pieces; piece += stride) {
      Range range{job.a.starts[piece], job.a.starts[piece + 1]};
      int destination = job.a.destinations[piece];
      Sum left_sum{};
      Sum right_sum{};
      for (; range.size(); range = range.after(BATCH)) {
        Scalar values[BATCH] = {};
        Scalar lefts[BATCH] = {};
        Scalar rights[BATCH] = {};
        int rows[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; ++i) {
          if (i >= range.size()) continue;
          rows[i] = job.a.indices[range.begin + i];
          values[i] = job.a.values[range.begin + i];
        }
#pragma unroll
        for (int i = 0; i < BATCH; ++i) {
          if (i >= range.size()) continue;
          lefts[i] = job.io.x[rows[i] * job.io.x_stride + left];
          rights[i] = job.io.x[rows[i] * job.io.x_stride + right];
        }
#pragma unroll
        for (int i = 0; i < BATCH; ++i) {
          left_sum = left_sum + multiply<Sum>(values[i], lefts[i]);
          right_sum = right_sum + multiply<Sum>(values[i], rights[i]);
        }
      }
      job.store(destination, left, left_sum);
      if (right == left + half) job.store(destination, right, right_sum);
    }
  });
}

// A warp per long row and column.
extern "C" __global__ void __launch_bounds__(BLOCK) finish_long_rows(const CsrProduct job) {
  i64 row = grid_rank() / WARP / job.io.columns;
  i64 column = grid_rank() / WARP % job.io.columns;
  if (row >= job.a.n_long_rows) return;
  int first = job.a.long_starts[row];
  const Sum* partials = job.io.partials + first * job.io.columns + column;
  Sum sum = warp_total(partials, job.a.long_starts[row + 1] - first, job.io.columns);
  if (warp_rank() == 0) job.store(job.a.long_rows[row], column, sum);
}
