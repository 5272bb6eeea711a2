// Shortest paths from many sources, with a block to each, by Davidson et al.'s near-far method.
//
// A block keeps one row of distances, and puts back only what a search has touched. So a search
// costs what it reaches. If routes are wanted, one pass then gives each node its first tight edge
// from a nearer node. A breadth-first search serves those that only weights of zero lead to.
#include "sssp/answers.cuh"

namespace sssp {
// Edges to expand, and the distance of their tail.
struct Exits {
  Range edges;
  int node;
  double distance;
};

// The pieces of a step's long rows, which all warps share.
struct Pieces {
  static constexpr int CAPACITY = LARGE_BLOCK;
  static constexpr int LEAST_SHIFT = 6;

  Exits items[CAPACITY];
  unsigned count;

  // Takes over as much of a long row as there is room for.
  __device__ void take(Exits& row) {
    if (row.edges.size() <= 1 << LEAST_SHIFT) return;
    int shift = max(64 - __clzll(row.edges.size()) - 6, LEAST_SHIFT);
    int pieces = row.edges.pieces(shift);
    for (unsigned at = atomicAdd(&count, pieces); row.edges.size() && at < CAPACITY; ++at) {
      items[at] = {row.edges.first(Offset(1) << shift), row.node, row.distance};
      row.edges = row.edges.after(Offset(1) << shift);
    }
  }
};

class Router : BlockSearch {
  Pieces& pieces;

  __device__ int* queue(int number) const {
    return job.queues + (4ll * blockIdx.x + number) * job.queue_length;
  }
  // A bit for each node of a near queue.
  __device__ unsigned& marks(int side, int node) const {
    return job.marks[(2ll * blockIdx.x + side) * (job.places / 32 + 1) + node / 32];
  }
  __device__ void append(int number, unsigned& length, int node) const {
    unsigned place = atomicAdd(&length, 1u);
    if (place < job.queue_length) queue(number)[place] = node;
    if (place >= job.queue_length) my.has_overflowed = 1;
  }

  __device__ void append_once(int side, int node) const {
    unsigned bit = 1u << node % 32;
    if (!(atomicOr(&marks(side, node), bit) & bit)) append(side, my.near[side], node);
  }

  // After an offer has lowered the head's distance from `before`.
  __device__ void queue_up(int head, double offer, u64 before, int side) const {
    if (before == UNTOUCHED) touched[atomicAdd(&my.touched, 1u)] = head;
    if (offer <= my.ceiling) {
      append_once(side, head);
    } else if (before == UNTOUCHED) {
      append(2 + my.far_side, my.far[my.far_side], head);
    }
  }

  // Along a tight edge.
  __device__ void adopt(Exits tail, int head, double offer, Offset edge, int side) const {
    u64 key = u64(my.steps + 1) << EDGE_BITS | edge;
    if (my.stage == LEVELLING) {
      if (atomicMin(parents + head, key) == UNTOUCHED) append_once(side, head);
    } else if (tail.distance < offer) {
      atomicMin(parents + head, key);
    } else {
      append_once(side, tail.node);
    }
  }

  // The whole warp calls it, each thread with edges that may be none.
  __device__ void follow(Exits mine, int side) const {
    constexpr int BATCH = 2;  // Edges whose loads are all issued before any is used.
    bool is_searching = my.stage == SEARCHING;
    expand<BATCH>(job.graph, mine.edges, [&](auto& heads, auto& owners, auto& places) {
      double offers[BATCH];
      u64 before[BATCH];
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        double weight = job.weights && places[i] != NO_EDGE ? __ldg(job.weights + places[i]) : 1.0;
        offers[i] = from_thread(mine.distance, owners[i]) + weight;
      }
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        if (!(offers[i] <= (is_searching ? job.limit : my.ceiling))) heads[i] = NO_NODE;
        if (heads[i] != NO_NODE) heads[i] = place_of(heads[i]);
        if (heads[i] == NO_NODE) continue;
        u64* place = distances + heads[i];
        before[i] =
            is_searching ? atomicMin(place, __double_as_longlong(offers[i])) : __ldcg(place);
      }
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        u64 bits = __double_as_longlong(offers[i]);
        if (is_searching) {
          if (heads[i] != NO_NODE && bits < before[i])
            queue_up(heads[i], offers[i], before[i], side);
          continue;
        }
        Exits tail{{}, from_thread(mine.node, owners[i]), from_thread(mine.distance, owners[i])};
        if (heads[i] != NO_NODE && bits == before[i])
          adopt(tail, heads[i], offers[i], places[i], side);
      }
    });
  }

  // A search that has touched much of the graph passes over all nodes, to read memory in order.
  __device__ bool is_wide() const { return my.touched > job.places / 4; }
  __device__ i64 n_to_pass() const { return is_wide() ? job.places : my.touched; }
  __device__ int passed(i64 place) const { return is_wide() ? place : touched[place]; }

  __device__ bool is_left(int node) const {
    if (job.barriers && job.barriers[node]) return false;
    return !job.zones || !job.zones[node] || node == job.sources[my.search];
  }

  // The step of ADOPTING, with a thread to each edge of the graph.
  __device__ void adopt_by_edge() const {
    constexpr int BATCH = 4;
    i64 count = job.graph.indptr[job.graph.nodes];
    for (i64 first = threadIdx.x; first < count; first += BATCH * LARGE_BLOCK) {
      int tails[BATCH], heads[BATCH];
      double weights[BATCH], before[BATCH], after[BATCH];
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        i64 edge = min(first + i * LARGE_BLOCK, count - 1);  // The last may come twice.
        tails[i] = __ldg(job.tails + edge);
        heads[i] = __ldg(job.graph.indices + edge);
        weights[i] = job.weights ? __ldg(job.weights + edge) : 1.0;
      }
#pragma unroll
      for (int i = 0; i < BATCH; ++i) before[i] = distance(tails[i]), after[i] = distance(heads[i]);
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        if (before[i] + weights[i] != after[i] || !(after[i] <= my.ceiling) || !is_left(tails[i]))
          continue;
        adopt({{}, tails[i], before[i]}, heads[i], after[i],
              min(first + i * LARGE_BLOCK, count - 1), my.near_side);
      }
    }
  }

  __device__ bool are_targets_settled() const {
    if (!job.cell_starts) return false;
    for (i64 first = my.target;; first += LARGE_BLOCK) {
      i64 cell = first + threadIdx.x;
      bool is_open = cell < end_cell() && !(distance(target(cell)) <= my.ceiling);
      if (__syncthreads_or(is_open)) {
        if (threadIdx.x == 0) my.target = first;
        return false;
      }
      if (first + LARGE_BLOCK >= end_cell()) return true;
    }
  }

 public:
  __device__ Router(const Routes& job, Errand& errand, Pieces& pieces)
      : BlockSearch(job, errand), pieces(pieces) {}

  // Returns whether a search was left.
  __device__ bool start() const {
    alone([&] {
      u64 search = atomicAdd(job.status + NEXT_SEARCH, 1ull);
      if (search >= job.n_searches) return;
      my = {};
      my.search = search;
      my.stage = SEARCHING;
      my.ceiling = my.width = job.first_width;
      my.nearest = UNTOUCHED;
      my.target = job.cell_starts ? first_cell() : 0;
      int source = place_of(job.sources[search]);
      distances[source] = 0;
      queue_up(source, 0, UNTOUCHED, 0);
    });
    return my.stage != IDLE;
  }

  // Expands the near nodes, or for their first parents all.
  __device__ void step() const {
    constexpr int WARPS = LARGE_BLOCK / WARP;
    int side = my.near_side;
    i64 count = my.stage == ADOPTING ? my.touched : my.near[side];
    int batch = min(count / WARPS + 1, i64(WARP));
    for (i64 first = threadIdx.x / WARP * batch; first < count; first += WARPS * batch) {
      Exits row{};
      if (i64 place = first + warp_rank(); warp_rank() < batch && place < count) {
        row.node = (my.stage == ADOPTING ? touched : queue(side))[place];
        if (my.stage != ADOPTING) marks(side, row.node) = 0;
        row.distance = distance(row.node);
        bool is_early = my.stage == LEVELLING && parent(row.node) >> EDGE_BITS > my.steps;
        int node = node_at(row.node);
        if (is_left(node) && !is_early) row.edges = job.graph.row(node);
        if (my.stage == ADOPTING && !(row.distance <= my.ceiling)) row.edges = {};
        pieces.take(row);
      }
      follow(row, 1 - side);
    }
    __syncthreads();
    if (int n_pieces = min(pieces.count, Pieces::CAPACITY)) {
      int mine = warp_rank() * WARPS + threadIdx.x / WARP;
      follow(mine < n_pieces ? pieces.items[mine] : Exits{}, 1 - side);
    }
    alone([&] {
      my.expanded += count;
      my.near[side] = pieces.count = 0;
      my.near_side = 1 - side;
      ++my.steps;
      if (my.stage == ADOPTING) my.stage = LEVELLING;
    });
  }

  // Moves the window on, unless the search is over.
  __device__ bool advance() const {
    int side = my.far_side;
    i64 count = my.far[side];
    if (!count || are_targets_settled()) return false;
    double settled_up_to = my.ceiling;
    alone([&] {
      // A wide window saves steps, but expands its nodes more often.
      u64 fresh = my.touched - count - my.settled;
      if (my.steps > 24 || my.expanded > 3 * fresh + 8 * LARGE_BLOCK) {
        my.width = fmax(my.width / 2, job.narrowest);
      } else if (my.steps < 8 && my.expanded < 2 * fresh + 4 * LARGE_BLOCK) {
        my.width = fmin(2 * my.width, job.limit);
      }
      bool was_empty = !my.steps && my.nearest != UNTOUCHED;
      my.ceiling = (was_empty ? __longlong_as_double(my.nearest) : my.ceiling) + my.width;
      my.settled += fresh;
      my.expanded = my.steps = 0;
      my.nearest = UNTOUCHED;
    });
    u64 nearest = UNTOUCHED;
    for (i64 i = threadIdx.x; i < count; i += LARGE_BLOCK) {
      int node = queue(2 + side)[i];
      double own = distance(node);
      if (own > my.ceiling) {
        append(3 - side, my.far[1 - side], node);
        nearest = min(nearest, u64(__double_as_longlong(own)));
      } else if (own > settled_up_to) {
        append(my.near_side, my.near[my.near_side], node);
      }
    }
    if (nearest < my.nearest) atomicMin(&my.nearest, nearest);
    alone([&] {
      my.far[side] = 0;
      my.far_side = 1 - side;
    });
    return true;
  }

  __device__ void start_tree() const {
    alone([&] {
      my.stage = ADOPTING;
      my.steps = 0;
      parents[job.sources[my.search]] = 0;
    });
    if (!is_wide()) return;
    adopt_by_edge();
    alone([&] {
      my.stage = LEVELLING;
      my.steps = 1;
    });
  }

  // Writes the results, unless the listing is full.
  __device__ bool finish() const {
    if (!Answers(*this).write()) return false;
    __syncthreads();
    for (i64 i = threadIdx.x; i < n_to_pass(); i += LARGE_BLOCK) {
      distances[passed(i)] = UNTOUCHED;
      if (parents) parents[passed(i)] = UNTOUCHED;
      if (tenants) tenants[passed(i)] = NO_NODE;
    }
    alone([&] {
      my.stage = IDLE;
      atomicAdd(job.status + FINISHED, 1ull);
    });
    return true;
  }
};

extern "C" __global__ void __launch_bounds__(LARGE_BLOCK)
    find_routes(const __grid_constant__ Routes job) {
  __shared__ Errand my;
  __shared__ Pieces pieces;
  if (threadIdx.x == 0) {
    my = job.errands[blockIdx.x];
    pieces.count = 0;
  }
  __syncthreads();
  Router router(job, my, pieces);
  i64 deadline = clock64() + job.cycles;
  bool has_work = true;
  for (bool goes_on = true; goes_on;) {
    if (my.stage == IDLE) {
      goes_on = has_work = router.start();
    } else if (my.near[my.near_side] || my.stage == ADOPTING) {
      router.step();
    } else if (my.stage == SEARCHING && router.advance()) {
    } else if (my.stage == SEARCHING && job.parents) {
      router.start_tree();
    } else {
      goes_on = router.finish();
    }
    goes_on = !__syncthreads_or(!goes_on || my.has_overflowed || clock64() > deadline);
  }
  if (threadIdx.x > 0) return;
  job.errands[blockIdx.x] = my;
  if (has_work) job.status[IS_BUSY] = 1;
  if (my.has_overflowed) job.status[HAS_OVERFLOWED] = 1;
}
}  // namespace sssp
