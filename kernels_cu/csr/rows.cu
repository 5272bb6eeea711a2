// Passes over compressed rows: checking their order, and going between `indptr` and each entry's
// row.
#include "common/graph.cuh"

namespace csr {
struct Disorder {
  FIELDS(DisorderArgs);
};

// An index may be no larger than the last one only where a row starts.
extern "C" __global__ void find_disorder(const Disorder job) {
  i64 entry = grid_rank() + 1;
  if (entry >= job.entries || job.graph.indices[entry - 1] < job.graph.indices[entry]) return;
  if (!*job.is_found && job.graph.indptr[job.graph.tail_of(entry)] != entry) *job.is_found = 1;
}

struct EntryRows {
  FIELDS(EntryRowsArgs);
};

// A thread takes entries a warp's width apart, so each search starts from the last one's row.
extern "C" __global__ void list_entry_rows(const EntryRows job) {
  i64 first = grid_rank() / WARP * WARP * job.each;
  i64 end = min(first + WARP * job.each, job.entries);
  if (first >= end) return;
  int row = job.graph.tail_of(first);
  int last = job.graph.tail_of(end - 1);
#pragma unroll 1
  for (i64 entry = first + warp_rank(); entry < end; entry += WARP) {
    row = first_where(row, last, [&](int at) { return __ldg(job.graph.indptr + at + 1) > entry; });
    job.rows[entry] = row;
  }
}

struct RowStarts {
  FIELDS(RowStartsArgs);
};

extern "C" __global__ void find_row_starts(const RowStarts job) {
  i64 row = grid_rank();
  if (row > job.n_rows) return;
  job.indptr[row] =
      first_where(Offset(0), Offset(job.entries), [&](Offset at) { return job.rows[at] >= row; });
}
}  // namespace csr
