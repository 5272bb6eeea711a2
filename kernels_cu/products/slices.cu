// Cuts a matrix's rows into the pieces of jagged.cuh, and groups those into slices.
#include "common/graph.cuh"
#include "products/slice.cuh"

namespace products {
struct Slicing {
  FIELDS(SlicingArgs);

  __device__ int cuts(int row) const { return max(graph.row(row).size() - 1, Offset(0)) / length; }
  // Of the rows before this one.
  __device__ int cuts_before(int row) const { return counts ? unsigned(counts[row]) : 0; }
  __device__ int long_rows_before(int row) const { return counts[row] >> 32; }
};

extern "C" __global__ void count_pieces(const Slicing job) {
  if (grid_rank() >= job.graph.nodes) return;
  int cuts = job.cuts(grid_rank());
  job.counts[grid_rank() + 1] = i64(cuts > 0) << 32 | cuts;
}

struct RowPiece {
  Offset start;
  int length;
  int destination;
};

// Also notes where a long row's partial sums lie.
__device__ RowPiece piece_of(const Slicing& job, int piece) {
  int row = piece;
  if (job.counts) {
    row = first_where(0, job.graph.nodes - 1,
                      [&](int at) { return at + job.cuts_before(at + 1) >= piece; });
  }
  int place = piece - row - job.cuts_before(row);
  Range entries = job.graph.row(row).after(Offset(place) * job.length).first(job.length);
  if (!job.counts || !job.cuts(row)) return {entries.begin, int(entries.size()), row};
  int number = job.long_rows_before(row);
  int partial = number + job.cuts_before(row) + place;
  if (place == job.cuts(row)) {
    job.long_rows[number] = row;
    job.long_starts[number + 1] = partial + 1;
  }
  return {entries.begin, int(entries.size()), ~partial};
}

extern "C" __global__ void locate_pieces(const Slicing job) {
  if (grid_rank() >= job.n_pieces) return;
  RowPiece piece = piece_of(job, grid_rank());
  job.middles[grid_rank()] = piece.length ? job.graph.indices[piece.start + piece.length / 2] : 0;
}

// The sum over the block's warps up to this one, and over all. The whole block calls it.
__device__ int2 over_warps(int value) {
  __shared__ int by_warp[LARGE_BLOCK / WARP];
  __syncthreads();
  if (warp_rank() == 0) by_warp[threadIdx.x / WARP] = value;
  __syncthreads();
  Shares shares(by_warp[warp_rank()]);
  return {from_thread(shares.through, threadIdx.x / WARP), shares.total};
}

// A block sorts its pieces by length if threads would otherwise idle for longer than the look-up
// of each one's row takes. They are few enough that their rows stay near one another.
extern "C" __global__ void __launch_bounds__(LARGE_BLOCK) slice_pieces(const Slicing job) {
  __shared__ RowPiece sorted[LARGE_BLOCK];
  __shared__ int keys[LARGE_BLOCK];
  __shared__ int first_line;
  i64 piece = grid_rank();
  bool exists = piece < job.n_pieces;
  RowPiece mine = exists ? piece_of(job, job.order ? job.order[piece] : piece) : RowPiece{};
  int entries = over_warps(warp_sum(unsigned(mine.length))).y;
  int steps = over_warps(warp_max(unsigned(mine.length))).y;
  if (WARP * steps > entries + entries / 10 + 4 * LARGE_BLOCK) {
    int key = keys[threadIdx.x] = threadIdx.x - mine.length * LARGE_BLOCK;
    __syncthreads();
    int rank = 0;
#pragma unroll 8
    for (int other = 0; other < LARGE_BLOCK; ++other) rank += keys[other] < key;
    sorted[rank] = mine;
    __syncthreads();
    mine = sorted[threadIdx.x];
  }

  int lines = (warp_sum(unsigned(mine.length)) + WARP - 1) / WARP;
  int2 so_far = over_warps(lines);
  if (threadIdx.x == 0) first_line = atomicAdd(job.lines, so_far.y);
  __syncthreads();
  int first_row = from_thread(mine.destination, 0);
  bool is_next = first_row >= 0 && mine.destination == first_row + warp_rank();
  bool are_in_order = __all_sync(WHOLE_WARP, is_next || !exists);
  if (!exists) return;
  job.starts[piece] = mine.start;
  job.lengths[piece] = mine.length;
  job.destinations[piece] = mine.destination;
  if (warp_rank() > 0) return;
  job.slices[piece / WARP] = {first_line + so_far.x - lines, are_in_order ? first_row : -1};
}
}  // namespace products
