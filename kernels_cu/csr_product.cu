// y = A x for a sparse matrix, with the same bits on every run.
//
// Long rows are cut into pieces, whose sums a second kernel adds in order. For a vector, a thread
// sums a piece and a warp a slice of 32. A slice's entries are interleaved, all the first ones and
// then all the second ones, as in Saad's jagged diagonals: loads coalesce, and no padding is read.
// For several columns, threads walk a piece of the original rows side by side.
#include "graph.cuh"
#include "scalar.cuh"

constexpr int BLOCK = 256;

struct alignas(8) Slice {
  int first_line;  // Where its entries start, in units of WARP, so that full steps are aligned.
  int first_row;   // Negative unless its pieces are whole rows in order.
};

struct Matrix {
  const int* indices;
  const Scalar* values;
  int* jagged_indices;
  Scalar* jagged_values;
  const Offset* starts;  // Of the pieces, in `indices` and `values`.
  const unsigned char* lengths;
  const int* destinations;  // A piece's row, or the complement of its partial sum's position.
  const Slice* slices;
  const int* long_rows;
  const int* long_starts;  // Where each long row's partial sums start, and the last one's end.
  int n_pieces;
  int n_long_rows;
};

struct CsrProduct {
  Matrix a;
  Operands io;
  int team;  // The threads that add up one long row's partial sums for one column.

  __device__ void store(int destination, i64 column, Sum sum) const {
    if (destination >= 0) {
      io.y[destination * io.columns + column] = Scalar(sum);
    } else {
      io.partials[~destination * io.columns + column] = sum;
    }
  }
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
  __device__ bool any_left() const { return __any_sync(WHOLE_WARP, left > 0); }

  // Where the piece's next entry lies, counted from `origin`, if it has one left.
  __device__ int next() {
    unsigned taking = __ballot_sync(WHOLE_WARP, left-- > 0);
    int entry = taken + __popc(taking & ((1u << warp_rank()) - 1));
    taken += __popc(taking);
    return entry;
  }
};

extern "C" __global__ void __launch_bounds__(BLOCK) interleave(const CsrProduct job) {
  JaggedPiece walk(job.a);
  for (Offset from = walk.left ? job.a.starts[walk.piece] : 0; walk.any_left();) {
    i64 to = walk.origin() + walk.next();
    if (walk.left < 0) continue;
    job.a.jagged_indices[to] = job.a.indices[from];
    job.a.jagged_values[to] = job.a.values[from++];
  }
}

extern "C" __global__ void __launch_bounds__(BLOCK) multiply_vector(const CsrProduct job) {
  constexpr int BATCH = 4;  // Entries whose loads are all issued before any is used.
  JaggedPiece walk(job.a);
  const int* indices = job.a.jagged_indices + walk.origin();
  const Scalar* entries = job.a.jagged_values + walk.origin();
  Sum sum{};
  while (walk.any_left()) {
    int count = walk.left;
    int columns[BATCH];
    Scalar values[BATCH];
    Scalar factors[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      int entry = walk.next();
      columns[i] = i < count ? __ldcs(indices + entry) : 0;
      values[i] = i < count ? stream(entries + entry) : Scalar{};
    }
#pragma unroll
    for (int i = 0; i < BATCH; ++i) factors[i] = i < count ? job.io.x[columns[i]] : Scalar{};
#pragma unroll
    for (int i = 0; i < BATCH; ++i) sum = sum + multiply<Sum>(values[i], factors[i]);
    sum = settled(sum);
  }
  if (walk.piece >= job.a.n_pieces) return;
  int row = walk.slice.first_row;
  job.store(row < 0 ? job.a.destinations[walk.piece] : row + warp_rank(), 0, sum);
}

// A thread takes two columns of a piece, half a row apart, so that both loads stay coalesced.
extern "C" __global__ void __launch_bounds__(BLOCK) multiply_block(const CsrProduct job) {
  constexpr int BATCH = 8;
  int half = (job.io.columns + 1) / 2;
  for_my_column(half, [&](int left, unsigned piece, unsigned stride) {
    i64 right = min(i64(left) + half, job.io.columns - 1);
    for (; piece < job.a.n_pieces; piece += stride) {
      Range range{job.a.starts[piece], job.a.starts[piece] + job.a.lengths[piece]};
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
          lefts[i] = job.io.x[rows[i] * job.io.columns + left];
          rights[i] = job.io.x[rows[i] * job.io.columns + right];
        }
#pragma unroll
        for (int i = 0; i < BATCH; ++i) {
          left_sum = left_sum + multiply<Sum>(values[i], lefts[i]);
          right_sum = right_sum + multiply<Sum>(values[i], rights[i]);
        }
        left_sum = settled(left_sum);
        right_sum = settled(right_sum);
      }
      job.store(destination, left, left_sum);
      if (right == left + half) job.store(destination, right, right_sum);
    }
  });
}

extern "C" __global__ void __launch_bounds__(BLOCK) finish_long_rows(const CsrProduct job) {
  i64 output = grid_rank() / job.team;
  i64 row = output / job.io.columns;
  i64 column = output % job.io.columns;
  bool exists = row < job.a.n_long_rows;
  int first = exists ? job.a.long_starts[row] : 0;
  int count = exists ? job.a.long_starts[row + 1] - first : 0;
  Sum sum =
      run_total(job.io.partials + first * job.io.columns + column, count, job.io.columns, job.team);
  if (exists && threadIdx.x % job.team == 0) job.store(job.a.long_rows[row], column, sum);
}
