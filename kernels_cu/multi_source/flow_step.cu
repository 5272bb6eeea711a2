// One hop of a bit tensor: each node pulls the OR of its in-neighbours' rows, less their kills.
#include "multi_source/bits.cuh"

struct FlowStep {
  Graph incoming;
  Tails tails;
  const Bits* rows;
  const Bits* kill;  // Null if nothing is killed.
  Bits* out;
  int columns;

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
extern "C" __global__ void __launch_bounds__(256, RESIDENT_THREADS / 256)
    flow_rows(const FlowStep job) {
  for_my_column(job.columns, [&](int column, unsigned node, unsigned stride) {
    for (; node < job.incoming.nodes; node += stride) {
      Range head = job.incoming.row(node).first(job.tails.length);
      job.out[i64(node) * job.columns + column] = job.pull<2>(head, column);
    }
  });
}

// Runs after flow_rows, and adds what the rest of each long row brings.
extern "C" __global__ void flow_tails(const FlowStep job) {
  for_my_column(job.columns, [&](int column, unsigned tail, unsigned stride) {
    for (; tail < job.tails.count; tail += stride) {
      Bits bits = job.pull<8>(job.tails.piece(job.incoming, tail), column);
      bits.add_to(job.out[i64(job.tails.nodes[tail]) * job.columns + column].words);
    }
  });
}
