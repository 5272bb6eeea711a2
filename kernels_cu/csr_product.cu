// y = A x for a sparse matrix, with the same bits on every run.
//
// Long rows are cut into pieces, whose sums a second kernel adds in order. For a vector, a thread
// sums a piece and a warp a slice of 32. A slice's entries are interleaved, all the first ones and
// then all the second ones, as in Saad's jagged diagonals: loads coalesce, and no padding is read.
// For several columns, threads walk a piece of the original rows side by side.
#include "graph.cuh"
#include "scalar.cuh"

constexpr int BLOCK = 256;
constexpr int DIAGONALS = 256;
constexpr int NO_DIAGONAL = -2147483647 - 1;

struct alignas(8) Slice {
  int first_line;  // Where its entries start, in units of WARP, so that full steps are aligned.
  int first_row;   // Negative unless its pieces are whole rows in order.
};

struct Matrix {
  const int* indices;
  const Scalar* values;
  int* jagged_indices;
  unsigned char* jagged_slots;  // In their place, if every entry's diagonal has a slot
  int* diagonals;               // in this hash table, which is followed by a flag for overflow.
  Scalar* jagged_values;
  const int* ranks;    // Per column, what `jagged_indices` calls it. Null for its own number.
  const int* ranking;  // The inverse.
  Scalar* ranked_x;
  const Offset* starts;  // Of the pieces, in `indices` and `values`.
  const unsigned char* lengths;
  const int* destinations;  // A piece's row, or the complement of its partial sum's position.
  const Slice* slices;
  const int* long_rows;
  const int* long_starts;  // Where each long row's partial sums start, and the last one's end.
  int n_columns;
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
  __device__ int destination(const Matrix& a) const {
    if (piece >= a.n_pieces) return 0;
    return slice.first_row < 0 ? a.destinations[piece] : slice.first_row + warp_rank();
  }
  __device__ bool any_left() const { return __any_sync(WHOLE_WARP, left > 0); }

  // Where the piece's next entry lies, counted from `origin`, if it has one left.
  __device__ int next() {
    unsigned taking = __ballot_sync(WHOLE_WARP, left-- > 0);
    int entry = taken + __popc(taking & ((1u << warp_rank()) - 1));
    taken += __popc(taking);
    return entry;
  }
};

// A diagonal's slot. Which one it gets varies between runs, but no sum depends on that.
__device__ int slot_of(int diagonal, int* table) {
  for (int probe = 0; probe < DIAGONALS && !table[DIAGONALS]; ++probe) {
    int slot = ((diagonal * 0x9e3779b9u >> 24) + probe) % DIAGONALS;
    int held = table[slot];
    if (held == NO_DIAGONAL) held = atomicCAS(table + slot, NO_DIAGONAL, diagonal);
    if (held == NO_DIAGONAL || held == diagonal) return slot;
  }
  table[DIAGONALS] = 1;
  return 0;
}

extern "C" __global__ void __launch_bounds__(BLOCK) interleave(const CsrProduct job) {
  const Matrix& a = job.a;
  if (a.diagonals && __any_sync(WHOLE_WARP, a.diagonals[DIAGONALS])) return;
  JaggedPiece walk(a);
  int row = walk.destination(a);
  for (Offset from = walk.left ? a.starts[walk.piece] : 0; walk.any_left();) {
    i64 to = walk.origin() + walk.next();
    if (walk.left < 0) continue;
    if (a.diagonals) {
      a.jagged_slots[to] = slot_of(a.indices[from] - row, a.diagonals);
    } else {
      a.jagged_indices[to] = a.ranks ? a.ranks[a.indices[from]] : a.indices[from];
    }
    a.jagged_values[to] = a.values[from++];
  }
}

// The thread's piece of A x, where `factor(index)` is the entry of x for one of `indices`.
template <class Index, class Factor>
__device__ Sum multiply_piece(const Matrix& a, JaggedPiece walk, const Index* indices,
                              Factor factor) {
  constexpr int BATCH = 4;  // Entries whose loads are all issued before any is used.
  indices += walk.origin();
  const Scalar* entries = a.jagged_values + walk.origin();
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
    for (int i = 0; i < BATCH; ++i) factors[i] = i < count ? factor(columns[i]) : Scalar{};
#pragma unroll
    for (int i = 0; i < BATCH; ++i) sum = sum + multiply<Sum>(values[i], factors[i]);
    sum = settled(sum);
  }
  return sum;
}

// Gathers the most used entries of x in few cache lines.
extern "C" __global__ void __launch_bounds__(BLOCK) rank_operand(const CsrProduct job) {
  i64 rank = grid_rank();
  if (rank < job.a.n_columns) job.a.ranked_x[rank] = job.io.x[job.a.ranking[rank]];
}

extern "C" __global__ void __launch_bounds__(BLOCK) multiply_vector(const CsrProduct job) {
  const Scalar* x = job.a.ranks ? job.a.ranked_x : job.io.x;
  JaggedPiece walk(job.a);
  Sum sum =
      multiply_piece(job.a, walk, job.a.jagged_indices, [&](int column) { return x[column]; });
  if (walk.piece < job.a.n_pieces) job.store(walk.destination(job.a), 0, sum);
}

extern "C" __global__ void __launch_bounds__(BLOCK) multiply_diagonals(const CsrProduct job) {
  JaggedPiece walk(job.a);
  int row = walk.destination(job.a);
  Sum sum = multiply_piece(job.a, walk, job.a.jagged_slots,
                           [&](int slot) { return job.io.x[row + __ldg(job.a.diagonals + slot)]; });
  if (walk.piece < job.a.n_pieces) job.store(row, 0, sum);
}

// A thread takes two columns of a piece, half a row apart, so that both loads stay coalesced.
extern "C" __global__ void __launch_bounds__(BLOCK,
                                             sizeof(Scalar) > 8 ? 1 : RESIDENT_THREADS / BLOCK)
    multiply_block(const CsrProduct job) {
  int half = (job.io.columns + 1) / 2;
  for_my_column(half, [&](int left, unsigned piece, unsigned stride) {
    i64 right = min(i64(left) + half, job.io.columns - 1);
    for (; piece < job.a.n_pieces; piece += stride) {
      Offset entry = job.a.starts[piece];
      Offset end = entry + job.a.lengths[piece];
      int destination = job.a.destinations[piece];
      Sum left_sum{};
      Sum right_sum{};
#pragma unroll 1
      for (; entry < end; ++entry) {
        const Scalar* row = job.io.x + job.a.indices[entry] * job.io.columns;
        Scalar value = job.a.values[entry];
        left_sum = settled(left_sum + multiply<Sum>(value, row[left]));
        right_sum = settled(right_sum + multiply<Sum>(value, row[right]));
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
