// Checks compressed rows, and measures the longest.
#include "common/graph.cuh"

namespace csr {
struct Survey {
  FIELDS(SurveyArgs);
};

// It reads nothing through `indptr`, which may be anything.
extern "C" __global__ void survey_rows(const Survey job) {
  const Offset* indptr = job.graph.indptr;
  bool is_sound = indptr[0] == 0 && indptr[job.graph.nodes] == job.entries;
  Offset longest = 0;
#pragma unroll 1
  for (i64 row = grid_rank(); row < job.graph.nodes; row += grid_size()) {
    is_sound &= indptr[row] <= indptr[row + 1];
    longest = max(longest, Offset(Count(indptr[row + 1]) - Count(indptr[row])));
  }
#pragma unroll 4
  for (i64 entry = grid_rank(); entry < job.entries; entry += grid_size()) {
    is_sound &= unsigned(job.graph.indices[entry]) < job.columns;
  }
  u64 worst = warp_max(is_sound ? u64(longest) : ~0ull);
  if (warp_rank() == 0) lower(job.inverted, ~worst);
}
}  // namespace csr
