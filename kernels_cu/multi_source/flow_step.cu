// One hop of a bit tensor: each node pulls the OR of its in-neighbours' rows, less their kills.
#include "multi_source/bits.cuh"

namespace multi_source {
struct FlowStep {
  FIELDS(FlowStepArgs);

  template <int BATCH>
  __device__ Bits pull(Range range, int column) const {
    auto leaving = [&](int node) {
      i64 cell = i64(node) * columns + column;
      Bits bits = rows[cell];
      return kill ? bits.without(kill[cell]) : bits;
    };
    return gather<BATCH>(incoming, range, leaving, [](Bits) { return false; });
  }
};

// Most rows are short, so many resident threads serve better than many loads in each.
extern "C" __global__ void __launch_bounds__(BLOCK, RESIDENT_THREADS / BLOCK)
    flow_rows(const FlowStep job) {
  for_my_column(job.columns, [&](int column, unsigned node, unsigned stride) {
    for (; node < job.incoming.nodes; node += stride) {
      Range head = job.incoming.row(node).first(job.segments.length);
      job.out[i64(node) * job.columns + column] = job.pull<2>(head, column);
    }
  });
}

// Runs after flow_rows, and adds what the rest of each long row brings.
extern "C" __global__ void flow_segments(const FlowStep job) {
  for_my_column(job.columns, [&](int column, unsigned segment, unsigned stride) {
    for (; segment < job.segments.count; segment += stride) {
      Bits bits = job.pull<8>(job.segments.edges(job.incoming, segment), column);
      bits.add_to(job.out[i64(job.segments.nodes[segment]) * job.columns + column].words);
    }
  });
}
}  // namespace multi_source
