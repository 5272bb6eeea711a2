// What routes.cu makes of a finished search: lengths, listings of nodes, and loads.
#pragma once
#include "sssp/routes.cuh"

namespace sssp {
class Answers : BlockSearch {
  // Takes room for so many entries in the listing. If there is none, the host must empty it first.
  __device__ bool reserve(u64 count) const {
    alone([&] {
      my.slot = atomicAdd(job.status + LISTED, count);
      if (my.slot + count <= job.capacity) return;
      atomicMax(job.status + REFUSED, ~my.slot);
      atomicMax(job.status + LARGEST, count);
      my.slot = UNTOUCHED;
    });
    return !__syncthreads_or(my.slot == UNTOUCHED);
  }

  __device__ bool list_reached() const {
    if (!reserve(my.touched)) return false;
    for (i64 i = threadIdx.x; i < my.touched; i += LARGE_BLOCK) {
      job.keys[my.slot + i] = i64(my.search) << 32 | node_at(touched[i]);
      job.values[my.slot + i] = distance(touched[i]);
    }
    return true;
  }

  __device__ u64 route_nodes(i64 cell) const {
    u64 count = 1;
    for (u64 key = parent(target(cell)); key; key = parent(job.tails[edge_of(key)]), ++count) {
      if (key == UNTOUCHED) return 0;
    }
    return count;
  }

  __device__ bool list_routes() const {
    alone([&] { my.slot = 0; });
    for (i64 cell = first_cell() + threadIdx.x; cell < end_cell(); cell += LARGE_BLOCK) {
      atomicAdd(&my.slot, route_nodes(cell));
    }
    __syncthreads();
    if (!reserve(my.slot)) return false;
    for (i64 cell = first_cell() + threadIdx.x; cell < end_cell(); cell += LARGE_BLOCK) {
      u64 left = route_nodes(cell);
      u64 slot = atomicAdd(&my.slot, left);
      for (int node = target(cell); left--;) {
        job.keys[slot + left] = cell << 32 | left;
        job.values[slot + left] = node;
        if (left) node = job.tails[edge_of(parent(node))];
      }
    }
    return true;
  }

  __device__ void write_lengths() const {
    for (i64 cell = first_cell() + threadIdx.x; cell < end_cell(); cell += LARGE_BLOCK) {
      if (double length = distance(target(cell)); length >= 0) job.lengths[cell] = length;
    }
  }

  __device__ bool is_sent(i64 cell) const {
    return job.demand[cell] > 0 && parent(target(cell)) != UNTOUCHED;
  }

  // Each demand starts at its target. Where routes join, only the last to come goes on, with the
  // sum, so each edge of the tree is crossed once.
  __device__ void add_loads() const {
    Flow* flows = job.flows + i64(blockIdx.x) * job.graph.nodes;
    for (i64 cell = first_cell() + threadIdx.x; cell < end_cell(); cell += LARGE_BLOCK) {
      if (!is_sent(cell)) continue;
      for (int node = target(cell);;) {
        u64 key = parent(node);
        if (atomicAdd(&flows[node].expected, 1u) || !key) break;
        node = job.tails[edge_of(key)];
      }
    }
    __syncthreads();
    for (i64 cell = first_cell() + threadIdx.x; cell < end_cell(); cell += LARGE_BLOCK) {
      if (!is_sent(cell)) continue;
      Fixed amount = job.loads.fixed(job.demand[cell]);
      for (int node = target(cell);;) {
        u64 key = parent(node);
        if (!flows[node].join(amount) || !key) break;
        node = job.tails[edge_of(key)];
        job.loads.add(edge_of(key), amount);
      }
    }
  }

 public:
  __device__ explicit Answers(const BlockSearch& search) : BlockSearch(search) {}

  // The whole block calls it. Returns false if the listing is full.
  __device__ bool write() const {
    if (job.keys && !(job.cell_starts ? list_routes() : list_reached())) return false;
    if (job.demand) add_loads();
    if (job.cell_starts) write_lengths();
    return true;
  }
};
}  // namespace sssp
