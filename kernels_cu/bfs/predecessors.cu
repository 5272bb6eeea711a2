// Each node's smallest predecessor in a finished search: a thread per segment of its in-edges.
#include "common/graph.cuh"

namespace bfs {
struct Predecessors {
  FIELDS(PredecessorsArgs);
};

extern "C" __global__ void predecessors(const Predecessors job) {
  auto [edges, node] = job.segments.part(job.graph, grid_rank());
  int depth = edges.size() ? job.depth[node] : 0;
  if (depth <= 0) return;
  unsigned smallest = unsigned(NO_NODE);
  for (Offset edge = edges.begin; edge < edges.end; ++edge) {
    int from = job.graph.follow(edge);
    if (unsigned(from) >= smallest || job.depth[from] != depth - 1) continue;
    if (!job.barriers || !job.barriers[from]) smallest = from;
  }
  atomicMin(job.smallest + node, smallest);
}
}  // namespace bfs
