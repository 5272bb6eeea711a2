// The summed weights between different groups of nodes, in a table for each group.
#include "network/links.cuh"

namespace network {
struct Join {
  FIELDS(JoinArgs);
};

extern "C" __global__ void join_nodes(const __grid_constant__ Join job) {
  RowPart part = job.segments.part(job.graph, grid_rank());
  int group = job.groups[part.node];
  expand<1>(job.graph, part.edges, [&](auto& heads, auto& owners, auto& edges) {
    int own = from_thread(group, *owners);
    if (*heads == NO_NODE) return;
    int other = job.groups[*heads];
    double weight = job.weights[*edges];
    if (other == own || weight == 0) return;
    job.tables.add(job.starts[own], job.starts[own + 1] - job.starts[own], other, weight);
  });
}
}  // namespace network
