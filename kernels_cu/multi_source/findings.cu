// Lists the cells of a matrix of depths that are findings, by source and then by sink.
#include "scans/sieve.cuh"

namespace multi_source {
struct Findings {
  FIELDS(FindingsArgs);
};

extern "C" __global__ void list_findings(const Findings job) {
  auto place = [&](i64 cell, i64 rank) {
    if (rank >= job.room) return;
    i64 row = cell / job.width;
    job.source[rank] = job.sources[row];
    job.sink[rank] = job.sinks[cell % job.width];
    job.depth[rank] = job.depths[cell];
    job.source_index[rank] = job.first + row;
  };
  sift(job, [&](i64 cell) { return job.depths[cell] > 0; }, place);
}
}  // namespace multi_source
