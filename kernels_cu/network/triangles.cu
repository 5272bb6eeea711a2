// Each node's triangles, in a graph whose edges lead to the end of higher degree.
//
// A warp puts a segment of one node's row into a hash table, and looks up the heads of all that
// node's heads. A hit is a triangle, which is counted in shared memory first.
#include "common/graph.cuh"

namespace network {
struct Triangles {
  FIELDS(TrianglesArgs);
};

constexpr int TABLE_SLOTS = 512;  // Twice the longest segment.
constexpr unsigned IS_DOUBLE = 1u << 31;

struct WarpTable {
  int nodes[TABLE_SLOTS];
  unsigned counts[TABLE_SLOTS];  // With IS_DOUBLE for an edge of weight 2.
  unsigned middles[WARP];

  // A node's slot among the first 2^bits, or else the empty one that it would get.
  __device__ int find(int node, int bits) const {
    int slot = node * 0x9E3779B1u >> (32 - bits);
    while (nodes[slot] != node && nodes[slot] != NO_NODE) slot = (slot + 1) & ((1 << bits) - 1);
    return slot;
  }
  __device__ int insert(int node, int bits) {
    int slot = node * 0x9E3779B1u >> (32 - bits);
    while (atomicCAS(nodes + slot, NO_NODE, node) != NO_NODE) slot = (slot + 1) & ((1 << bits) - 1);
    return slot;
  }
};

extern "C" __global__ void count_triangles(const __grid_constant__ Triangles job) {
  __shared__ WarpTable tables[BLOCK / WARP];
  WarpTable& table = tables[threadIdx.x / WARP];
  // The listed segments are the slowest, so they go first.
  i64 place = job.last - grid_rank() / WARP * job.stride;
  if (place < 0) return;
  RowPart part = job.segments.part(job.graph, place);
  Range row = job.graph.row(part.node);
  if (row.size() < 2) return;
  auto weight = [&](Offset edge) { return job.weights ? unsigned(job.weights[edge]) : 1; };
  auto credit = [&](int node, u64 count) {
    if (count) atomicAdd(job.counts + node, count);
  };

  int bits = 32 - __clz(min(8 * int(part.edges.size()), TABLE_SLOTS) - 1);
  for (int slot = warp_rank(); slot < 1 << bits; slot += WARP) table.nodes[slot] = NO_NODE;
  __syncwarp();
  for (i64 edge = part.edges.begin + i64(warp_rank()); edge < part.edges.end; edge += WARP) {
    table.counts[table.insert(job.graph.indices[edge], bits)] = weight(edge) > 1 ? IS_DOUBLE : 0;
  }
  u64 own = 0;
  for (i64 edge = row.begin + i64(warp_rank()); edge - warp_rank() < row.end; edge += WARP) {
    int middle = edge < row.end ? job.graph.indices[edge] : NO_NODE;
    table.middles[warp_rank()] = 0;
    __syncwarp();
    Range onward = middle == NO_NODE ? Range{} : job.graph.row(middle);
    expand<4>(job.graph, onward, [&](auto& heads, auto& owners, auto& edges) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (heads[i] == NO_NODE) continue;
        int slot = table.find(heads[i], bits);
        if (table.nodes[slot] == NO_NODE) continue;
        unsigned count = weight(edges[i]) * weight(edge - warp_rank() + owners[i]);
        bool is_double = atomicAdd(table.counts + slot, count) & IS_DOUBLE;
        atomicAdd(table.middles + owners[i], count << is_double);
      }
    });
    __syncwarp();
    credit(middle, table.middles[warp_rank()]);
    own += table.middles[warp_rank()];
  }
  for (int slot = warp_rank(); slot < 1 << bits; slot += WARP) {
    if (table.nodes[slot] == NO_NODE) continue;
    unsigned count = table.counts[slot];
    credit(table.nodes[slot], count & IS_DOUBLE ? 2 * (count ^ IS_DOUBLE) : count);
  }
  own = warp_sum(own);
  if (warp_rank() == 0) credit(part.node, own);
}
}  // namespace network
