// y = A x for a sparse matrix, with the same bits on every run.
//
// For a vector, a thread sums a piece of a row and a warp a slice, as jagged.cuh lays them out. For
// several columns, threads walk a piece of the original rows side by side. A last kernel adds the
// pieces of each long row in order.
#include "products/jagged.cuh"

namespace products {
struct CsrProduct {
  FIELDS(CsrProductArgs);

  __device__ void store(int destination, i64 column, Sum sum) const {
    if (destination >= 0) {
      y[destination * columns + column] = Scalar(sum);
    } else {
      partials[~destination * columns + column] = sum;
    }
  }
};

extern "C" __global__ void __launch_bounds__(BLOCK) interleave(const CsrProduct job) {
  fill_slices(job.a);
}

// The thread's piece of A x, where `factor(index)` is the entry of x for one of `indices`.
template <bool HALVED, class Index, class Factor>
__device__ Sum multiply_piece(const Matrix& a, JaggedPiece walk, const Index* indices,
                              Factor factor) {
  constexpr int BATCH = 4;  // Entries whose loads are all issued before any is used.
  indices += walk.origin();
  const Scalar* entries = a.jagged_values + walk.origin();
  const int* high_words = a.high_words + walk.origin();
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
      if (HALVED) {
        values[i] = from_high_word(i < count ? __ldcs(high_words + entry) : 0);
      } else {
        values[i] = i < count ? stream(entries + entry) : Scalar{};
      }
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
  if (rank < job.a.n_ranked) job.a.ranked_x[rank] = job.x[job.a.ranking[rank]];
}

template <bool HALVED>
__device__ void multiply_by_columns(const CsrProduct& job) {
  const Scalar* x = job.a.ranks ? job.a.ranked_x : job.x;
  JaggedPiece walk(job.a);
  Sum sum = multiply_piece<HALVED>(job.a, walk, job.a.jagged_indices,
                                   [&](int column) { return x[column]; });
  if (walk.piece < job.a.n_pieces) job.store(walk.destination(job.a), 0, sum);
}

extern "C" __global__ void __launch_bounds__(BLOCK) multiply_vector(const CsrProduct job) {
  multiply_by_columns<false>(job);
}

extern "C" __global__ void __launch_bounds__(BLOCK) multiply_halved(const CsrProduct job) {
  multiply_by_columns<true>(job);
}

extern "C" __global__ void __launch_bounds__(BLOCK) multiply_diagonals(const CsrProduct job) {
  JaggedPiece walk(job.a);
  int row = walk.destination(job.a);
  Sum sum = multiply_piece<false>(job.a, walk, job.a.jagged_slots, [&](int slot) {
    return job.x[row + __ldg(job.a.diagonals + slot)];
  });
  if (walk.piece < job.a.n_pieces) job.store(row, 0, sum);
}

// A thread takes two columns of a piece, half a row apart, so that both loads stay coalesced.
// Many resident threads serve better than many loads in each.
extern "C" __global__ void __launch_bounds__(BLOCK,
                                             sizeof(Scalar) > 8 ? 1 : RESIDENT_THREADS / BLOCK)
    multiply_block(const CsrProduct job) {
  int half = (job.columns + 1) / 2;
  for_my_column(half, [&](int left, unsigned piece, unsigned stride) {
    i64 right = min(i64(left) + half, job.columns - 1);
    for (; piece < job.a.n_pieces; piece += stride) {
      Offset entry = job.a.starts[piece];
      Offset end = entry + job.a.lengths[piece];
      int destination = job.a.destinations[piece];
      Sum left_sum{};
      Sum right_sum{};
#pragma unroll 1
      for (; entry < end; ++entry) {
        const Scalar* row = job.x + job.a.indices[entry] * job.columns;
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
  i64 row = output / job.columns;
  i64 column = output % job.columns;
  bool exists = row < job.a.n_long_rows;
  int first = exists ? job.a.long_starts[row] : 0;
  int count = exists ? job.a.long_starts[row + 1] - first : 0;
  Sum sum = run_total(job.partials + first * job.columns + column, count, job.columns, job.team);
  if (exists && threadIdx.x % job.team == 0) job.store(job.a.long_rows[row], column, sum);
}
}  // namespace products
