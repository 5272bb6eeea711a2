// The arguments of routes.cu, and the state of one block's search.
#pragma once
#include "common/fixed_point.cuh"
#include "common/graph.cuh"

namespace sssp {
constexpr u64 UNTOUCHED = ~0ull;  // Of a distance or a parent. As a double, it is NaN.
constexpr int EDGE_BITS = 36;     // A parent is its edge, below the step that found it.

enum Stage : int { IDLE, SEARCHING, ADOPTING, LEVELLING };

// What a block is doing. It is kept between launches.
struct Errand {
  double ceiling;  // Of the window. When no node is near, all up to it are settled.
  double width;
  u64 nearest;  // Of the far nodes.
  u64 expanded;
  u64 slot;    // In the listing.
  i64 target;  // Those before it are settled.
  int search;
  Stage stage;
  unsigned steps;
  unsigned settled;
  unsigned touched;
  unsigned near[2];  // The lengths of the queues, which take turns.
  unsigned far[2];
  int near_side;
  int far_side;
  int has_overflowed;
};

struct Flow {
  u64 words[2];       // Of fixed point.
  unsigned expected;  // The demands that end at its node, and the routes that go on from there.
  unsigned arrived;

  // Whether `amount` was the last to come. It then becomes the sum, and all here is zero again.
  __device__ bool join(Fixed& amount) {
    if (unsigned all = __ldcg(&expected); all > 1) {
      amount.add_to(words);
      __threadfence_block();
      if (atomicAdd(&arrived, 1u) + 1 < all) return false;
      __threadfence_block();
      amount = {atomicExch(words, 0ull), atomicExch(words + 1, 0ull)};
    }
    expected = arrived = 0;
    return true;
  }
};

struct Routes {
  FIELDS(RoutesArgs);
};

enum Status { NEXT_SEARCH, FINISHED, IS_BUSY, HAS_OVERFLOWED, LISTED, REFUSED, LARGEST };

struct BlockSearch {
  const Routes& job;
  Errand& my;
  u64* distances;
  u64* parents;
  int* touched;
  int* tenants;

  __device__ BlockSearch(const Routes& job, Errand& errand) : job(job), my(errand) {
    i64 row = i64(blockIdx.x) * job.places;
    distances = job.distances + row;
    parents = job.parents ? job.parents + row : nullptr;
    touched = job.touched + row;
    tenants = job.tenants ? job.tenants + row : nullptr;
  }

  // A search that only lists what it reaches may keep a hash table in place of a row for all nodes.
  // Its distances, marks and queues then know each node by its place in the table.
  __device__ int place_of(int node) const {
    constexpr int PROBES = 32;
    if (!tenants) return node;
    int place = __umulhi(node * 0x9e3779b9u, job.places);
#pragma unroll 1
    for (int probe = 0; probe < PROBES; ++probe, place = place ? place - 1 : job.places - 1) {
      int held = atomicCAS(tenants + place, NO_NODE, node);
      if (held == NO_NODE || held == node) return place;
    }
    my.has_overflowed = 1;
    return NO_NODE;
  }
  __device__ int node_at(int place) const { return tenants ? __ldcg(tenants + place) : place; }

  __device__ double distance(int node) const {
    return __longlong_as_double(__ldcg(distances + node));
  }
  __device__ u64 parent(int node) const { return __ldcg(parents + node); }
  __device__ static i64 edge_of(u64 parent) { return parent % (1ull << EDGE_BITS); }

  __device__ i64 first_cell() const { return job.cell_starts[my.search]; }
  __device__ i64 end_cell() const { return job.cell_starts[my.search + 1]; }
  __device__ int target(i64 cell) const {
    return job.targets[job.shares_targets ? cell - first_cell() : cell];
  }

  template <class Change>
  __device__ static void alone(Change change) {
    __syncthreads();
    if (threadIdx.x == 0) change();
    __syncthreads();
  }
};
}  // namespace sssp
