// The transport constraint matrix and its transpose, applied without being stored.
//
// A block takes a tile of the plan, and a warp takes whole rows of the tile. One pass over the plan
// gives each tile's row sums and column sums, which a second kernel adds in a fixed order.
#include "products/scalar.cuh"

namespace products {
constexpr int WARPS = BLOCK / WARP;
constexpr int TILE_COLUMNS = BLOCK;
constexpr int PER_THREAD = TILE_COLUMNS / WARP;

struct Transport {
  FIELDS(TransportArgs);

  // Where the partial sums of one output start. The sources' come first.
  __device__ Sum* partials_of(i64 output, i64 column) const {
    i64 before =
        min(output, i64(sources)) * tiles_across + max(output - sources, i64(0)) * tiles_down;
    return partials + before * columns + column;
  }
};

struct Tile {
  i64 column;  // Of the operand. It varies fastest, so blocks that share cache lines run together.
  int down;
  int across;
  i64 first_source;  // This warp's.
  i64 end_source;
  i64 first_target;  // This thread's.

  __device__ explicit Tile(const Transport& job) {
    unsigned tile = blockIdx.x / unsigned(job.columns);
    column = blockIdx.x % unsigned(job.columns);
    down = tile / job.tiles_across;
    across = tile % job.tiles_across;
    first_source = i64(down) * job.tile_rows + threadIdx.x / WARP;
    end_source = min((down + i64(1)) * job.tile_rows, i64(job.sources));
    first_target = i64(across) * TILE_COLUMNS + warp_rank();
  }
};

// A thread's entries of one row of the plan, with zeros beyond the tile.
template <bool IS_VECTOR>
struct Row {
  Scalar values[PER_THREAD];

  __device__ Row(const Transport& job, const Tile& tile, i64 source) {
    const Scalar* first =
        job.x + (source * job.targets + tile.first_target) * job.columns + tile.column;
    int inside = source < tile.end_source ? job.targets - tile.first_target : 0;
#pragma unroll
    for (int i = 0; i < PER_THREAD; ++i) {
      // Only with several columns do other blocks want the same cache lines.
      values[i] = i * WARP >= inside ? Scalar{}
                  : IS_VECTOR        ? stream(first + i * WARP)
                                     : first[i * WARP * job.columns];
    }
  }
};

// Finishes several rows at once, a few threads to each: far fewer additions than a warp per row.
__device__ void store_row_sums(const Transport& job, const Tile& tile, const Sum* by_thread,
                               i64 first_source, int rows) {
  constexpr int TEAM = WARP / PER_THREAD;
  int row = warp_rank() / TEAM;
  Sum sum{};
  __syncwarp();
#pragma unroll
  for (int i = 0; i < PER_THREAD; ++i) {
    if (row < rows) sum = sum + by_thread[row * WARP + (warp_rank() + i * TEAM) % WARP];
  }
  __syncwarp();
  sum = group_total(sum, TEAM);
  if (row < rows && warp_rank() % TEAM == 0) {
    job.partials_of(first_source + row * WARPS, tile.column)[tile.across * job.columns] = sum;
  }
}

template <class Row>
__device__ void sum_tile(const Transport& job) {
  __shared__ Sum by_warp[WARPS][TILE_COLUMNS];
  Tile tile(job);
  Sum column_sums[PER_THREAD] = {};
  Sum* scratch = by_warp[threadIdx.x / WARP];
  int waiting = 0;  // Rows whose threads' sums are in `scratch`.
  Row next(job, tile, tile.first_source);
  for (i64 source = tile.first_source; source < tile.end_source; source += WARPS) {
    Row row = next;
    next = Row(job, tile, source + WARPS);  // It loads while this row is added up.
    Sum row_sum(row.values[0]);
#pragma unroll
    for (int i = 0; i < PER_THREAD; ++i) {
      if (i > 0) row_sum = row_sum + row.values[i];
      column_sums[i] = column_sums[i] + row.values[i];
    }
    scratch[waiting++ * WARP + warp_rank()] = row_sum;
    if (waiting == PER_THREAD || source + WARPS >= tile.end_source) {
      store_row_sums(job, tile, scratch, source - (waiting - 1) * WARPS, waiting);
      waiting = 0;
    }
  }
#pragma unroll
  for (int i = 0; i < PER_THREAD; ++i) scratch[i * WARP + warp_rank()] = column_sums[i];
  __syncthreads();
  i64 target = i64(tile.across) * TILE_COLUMNS + threadIdx.x;
  if (target >= job.targets) return;
  Sum sum{};
  for (int warp = 0; warp < WARPS; ++warp) sum = sum + by_warp[warp][threadIdx.x];
  job.partials_of(job.sources + target, tile.column)[tile.down * job.columns] = sum;
}

extern "C" __global__ void __launch_bounds__(BLOCK, sizeof(Scalar) == 4 ? 3 : 1)
    sum_tiles(const Transport job) {
  sum_tile<Row<true>>(job);
}

extern "C" __global__ void __launch_bounds__(BLOCK) sum_block_tiles(const Transport job) {
  sum_tile<Row<false>>(job);
}

// A warp per output and column.
extern "C" __global__ void __launch_bounds__(BLOCK) finish_sums(const Transport job) {
  i64 output = grid_rank() / WARP / job.columns;
  i64 column = grid_rank() / WARP % job.columns;
  if (output >= job.sources + job.targets) return;
  int count = output < job.sources ? job.tiles_across : job.tiles_down;
  Sum sum = run_total(job.partials_of(output, column), count, job.columns, WARP);
  if (warp_rank() == 0) job.y[output * job.columns + column] = Scalar(sum);
}

extern "C" __global__ void __launch_bounds__(BLOCK) spread_prices(const Transport job) {
  Tile tile(job);
  const Scalar* prices = job.x + tile.column;
  Scalar target_prices[PER_THREAD];
#pragma unroll
  for (int i = 0; i < PER_THREAD; ++i) {
    i64 target = tile.first_target + i * WARP;
    target_prices[i] =
        target < job.targets ? prices[(job.sources + target) * job.columns] : Scalar{};
  }
  for (i64 source = tile.first_source; source < tile.end_source; source += WARPS) {
    Scalar price = prices[source * job.columns];
    Scalar* row = job.y + (source * job.targets + tile.first_target) * job.columns + tile.column;
#pragma unroll
    for (int i = 0; i < PER_THREAD; ++i) {
      if (tile.first_target + i * WARP < job.targets)
        row[i * WARP * job.columns] = price + target_prices[i];
    }
  }
}
}  // namespace products
