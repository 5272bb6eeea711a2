// Each node's smallest predecessor in a finished search: a thread per piece of its in-edges.
#include "graph.cuh"

struct Predecessors {
  Graph incoming;
  Tails tails;
  const bool* barriers;  // Null if there are none.
  const int* depth;
  unsigned* smallest;  // Starts as -1, which as an unsigned number loses every minimum.
};

extern "C" __global__ void predecessors(const Predecessors job) {
  i64 tail = grid_rank() - job.incoming.nodes;
  if (tail >= job.tails.count) return;
  int node = tail < 0 ? grid_rank() : job.tails.nodes[tail];
  int depth = job.depth[node];
  if (depth <= 0) return;
  Range piece = tail < 0 ? job.incoming.row(node).first(job.tails.length)
                         : job.tails.piece(job.incoming, tail);
  unsigned smallest = unsigned(NO_NODE);
  for (int position = 0; position < piece.size(); ++position) {
    int from[1];
    job.incoming.follow(piece, position, 1, from);
    if (unsigned(*from) >= smallest || job.depth[*from] != depth - 1) continue;
    if (!job.barriers || !job.barriers[*from]) smallest = *from;
  }
  atomicMin(job.smallest + node, smallest);
}
