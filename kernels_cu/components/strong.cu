// Strongly connected components: the steps that strong.py runs between its searches. Nodes
// are kept in groups that no component straddles, and a group whose two halves are equal is a
// finished component, led by that node.
//
// The first groups are parts that no cycle leaves, and a search each way from one node takes its
// component out. Then, as in Alabandi, Sands, Biros and Burtscher's ECL-SCC, every node learns the
// least key in its group that reaches it and the least that it reaches. That pair is its new group.
#include "common/graph.cuh"

namespace components {
constexpr u64 UNREACHED = 0x7ff0000000000000ull;  // As in sssp/relax.cuh.
constexpr unsigned FIRST_GROUPS = 1u << 31;       // Above every node's number.

struct Spans {
  FIELDS(SpansArgs);
};

struct StrongComponents {
  FIELDS(StrongComponentsArgs);
};

// A random order splits a chain of components in a logarithmic number of turns. The hash is the
// finaliser of Appleby's MurmurHash3.
__device__ u64 shuffled_key(unsigned node) {
  unsigned hash = (node ^ node >> 16) * 0x85ebca6bu;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
  return u64((hash ^ hash >> 16) >> 2) << 32 | node;
}

__device__ void enter_group(const StrongComponents& job, int node, unsigned high, unsigned low) {
  job.groups[node] = u64(high) << 32 | low;
  job.forward[node] = job.backward[node] = high == low ? UNREACHED : shuffled_key(node);
  if (high != low && !*job.unfinished) *job.unfinished = 1;
}

// No cycle crosses the gap between two consecutive numbers unless edges span it both ways.
extern "C" __global__ void mark_spans(const Spans job) {
  RowPart part = job.segments.part(job.graph, grid_rank());
  int lowest = part.node;
  int highest = part.node;
  for (Offset edge = part.edges.begin; edge < part.edges.end; ++edge) {
    lowest = min(lowest, job.graph.indices[edge]);
    highest = max(highest, job.graph.indices[edge]);
  }
  if (highest > part.node) {
    atomicAdd(job.rising + part.node, 1);
    atomicAdd(job.rising + highest, -1);
  }
  if (lowest < part.node) {
    atomicAdd(job.falling + lowest, 1);
    atomicAdd(job.falling + part.node, -1);
  }
}

extern "C" __global__ void start_groups(const StrongComponents job) {
  if (grid_rank() >= job.graph.nodes) return;
  int node = grid_rank();
  bool searched = job.parts[node] == job.parts[job.pivot];
  bool after = searched && job.after_pivot[node];
  bool before = searched && job.before_pivot[node];
  if (after && before) {
    enter_group(job, node, job.pivot, job.pivot);
  } else {
    enter_group(job, node, job.parts[node], FIRST_GROUPS + after + 2 * before);
  }
}

extern "C" __global__ void split_groups(const StrongComponents job) {
  if (grid_rank() >= job.graph.nodes) return;
  int node = grid_rank();
  if (job.forward[node] != UNREACHED) enter_group(job, node, job.forward[node], job.backward[node]);
}

extern "C" __global__ void find_smallest(const StrongComponents job) {
  if (grid_rank() >= job.graph.nodes) return;
  int node = grid_rank();
  lower(job.smallest + unsigned(job.groups[node]), node);
}
}  // namespace components
