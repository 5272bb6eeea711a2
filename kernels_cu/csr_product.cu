// y = A x for a sparse matrix, with the same bits on every run.
//
// Long rows are cut into pieces, whose sums a second kernel adds in order. For a vector, a thread
// sums a piece and a warp a slice of 32. A slice's entries are interleaved, all the first ones and
// then all the second ones, as in Saad's jagged diagonals: loads coalesce, and nothing is padded.
// For several columns, threads walk a piece of the original rows side by side.
#include "graph.cuh"
#include "scalar.cuh"

constexpr int BLOCK = 256;

struct alignas(8) Slice {
  Offset first_entry;
  int first_row;  // Negative if the slice holds part of a long row.
};

struct Matrix {
  const int* indices;
  const Scalar* values;
  int* jagged_indices;
  Scalar* jagged_values;
  const Offset* starts;  // Of the pieces, and the end of the last.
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
      io.y[destination * io.y_stride + column] = Scalar(sum);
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

  __device__ explicit JaggedPiece(const Matrix& a) {
    if (piece - warp_rank() < a.n_pieces) slice = a.slices[piece / WARP];
    if (piece < a.n_pieces) left = a.lengths[piece];
  }

  __device__ bool any_left() const { return __any_sync(WHOLE_WARP, left > 0); }

  // Where the piece's next entry lies, or NO_EDGE after its last.
  __device__ Offset next() {
    bool mine = left-- > 0;
    unsigned taking = __ballot_sync(WHOLE_WARP, mine);
    Offset entry = slice.first_entry + __popc(taking & ((1u << warp_rank()) - 1));
    slice.first_entry += __popc(taking);
    return mine ? entry : NO_EDGE;
  }
};

extern "C" __global__ void __launch_bounds__(BLOCK) interleave(const CsrProduct job) {
  JaggedPiece walk(job.a);
  for (Offset from = walk.left ? job.a.starts[walk.piece] : 0; walk.any_left();) {
    Offset to = walk.next();
    if (to == NO_EDGE) continue;
    job.a.jagged_indices[to] = job.a.indices[from];
    job.a.jagged_values[to] = job.a.values[from++];
  }
}

extern "C" __global__ void __launch_bounds__(BLOCK, RESIDENT_THREADS / BLOCK /
                                                        (sizeof(Scalar) > 8 ? 2 : 1))
    multiply_vector(const CsrProduct job) {
  constexpr int BATCH = 4;
  JaggedPiece walk(job.a);
  Sum sum{};
  while (walk.any_left()) {
    int columns[BATCH];
    Scalar values[BATCH];
    Scalar factors[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      Offset entry = walk.next();
      columns[i] = entry == NO_EDGE ? NO_NODE : __ldcs(job.a.jagged_indices + entry);
      values[i] = entry == NO_EDGE ? Scalar{} : stream(job.a.jagged_values + entry);
    }
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      factors[i] = columns[i] == NO_NODE ? Scalar{} : job.io.x[columns[i] * job.io.x_stride];
    }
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
