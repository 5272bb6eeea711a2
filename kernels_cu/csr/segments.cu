// Cuts rows into segments, and lists all but each row's first.
#include "common/graph.cuh"

namespace csr {
struct Cuts {
  FIELDS(CutsArgs);

  __device__ int extra(i64 row) const {
    return max(indptr[row + 1] - indptr[row] - 1, Offset(0)) / length;
  }
};

extern "C" __global__ void count_cuts(const Cuts job) {
  if (grid_rank() < job.n_rows) job.through[grid_rank()] = job.extra(grid_rank());
}

// `through` has been summed up.
extern "C" __global__ void list_cuts(const Cuts job) {
  if (grid_rank() >= job.through[job.n_rows - 1]) return;
  int segment = grid_rank();
  int row = first_where(0, job.n_rows - 1, [&](int at) { return job.through[at] > segment; });
  job.rows[segment] = row;
  int place = segment - job.through[row] + job.extra(row) + 1;
  job.begins[segment] = job.indptr[row] + Offset(place) * job.length;
}
}  // namespace csr
