// Shortest paths from many sources, with a block to each, by Davidson et al.'s near-far method.
//
// A block keeps one row of distances, and puts back only what a search has touched. So a search
// costs what it reaches. If routes are wanted, one pass then gives each node its first tight edge
// from a nearer node. A breadth-first search serves those that only weights of zero lead to.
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

enum Status { NEXT_SEARCH, FINISHED, IS_BUSY, HAS_OVERFLOWED, LISTED, REFUSED, LARGEST };

class Router {
  const Routes& job;
  Errand& my;
  Pieces& pieces;
  u64* distances;
  u64* parents;
  int* touched;

  __device__ int* queue(int number) const {
    return job.queues + (4ll * blockIdx.x + number) * job.queue_length;
  }
  // A bit for each node of a near queue.
  __device__ unsigned& marks(int side, int node) const {
    return job.marks[(2ll * blockIdx.x + side) * (job.graph.nodes / 32 + 1) + node / 32];
  }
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

  __device__ void append(int number, unsigned& length, int node) const {
    unsigned place = atomicAdd(&length, 1u);
    if (place < job.queue_length) queue(number)[place] = node;
    if (place >= job.queue_length) my.has_overflowed = 1;
  }

  __device__ void append_once(int side, int node) const {
    unsigned bit = 1u << node % 32;
    if (!(atomicOr(&marks(side, node), bit) & bit)) append(side, my.near[side], node);
  }

  __device__ void relax(int head, double offer, int side) const {
    if (!(offer <= job.limit)) return;
    u64 bits = __double_as_longlong(offer);
    u64 before = atomicMin(distances + head, bits);
    if (before <= bits) return;
    if (before == UNTOUCHED) touched[atomicAdd(&my.touched, 1u)] = head;
    if (offer <= my.ceiling) {
      append_once(side, head);
    } else if (before == UNTOUCHED) {
      append(2 + my.far_side, my.far[my.far_side], head);
    }
  }

  __device__ void adopt(Exits tail, int head, double offer, Offset edge, int side) const {
    if (offer != distance(head) || offer > my.ceiling) return;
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
    expand<2>(job.graph, mine.edges, [&](auto& heads, auto& owners, auto& places) {
      for (int i = 0; i < 2; ++i) {
        Exits tail{{}, from_thread(mine.node, owners[i]), from_thread(mine.distance, owners[i])};
        if (heads[i] == NO_NODE) continue;
        double offer = tail.distance + (job.weights ? job.weights[places[i]] : 1.0);
        if (my.stage == SEARCHING) {
          relax(heads[i], offer, side);
        } else {
          adopt(tail, heads[i], offer, places[i], side);
        }
      }
    });
  }

  // A search that has touched much of the graph passes over all nodes, to read memory in order.
  __device__ bool is_wide() const { return my.touched > job.graph.nodes / 4; }
  __device__ i64 n_to_pass() const { return is_wide() ? job.graph.nodes : my.touched; }
  __device__ int passed(i64 place) const { return is_wide() ? place : touched[place]; }

  __device__ bool is_left(int node) const {
    if (job.barriers && job.barriers[node]) return false;
    return !job.zones || !job.zones[node] || node == job.sources[my.search];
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
      job.keys[my.slot + i] = i64(my.search) << 32 | touched[i];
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
  __device__ Router(const Routes& job, Errand& errand, Pieces& pieces)
      : job(job), my(errand), pieces(pieces) {
    i64 row = i64(blockIdx.x) * job.graph.nodes;
    distances = job.distances + row;
    parents = job.parents ? job.parents + row : nullptr;
    touched = job.touched + row;
  }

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
      relax(job.sources[search], 0, 0);
    });
    return my.stage != IDLE;
  }

  // Expands the near nodes, or for their first parents all.
  __device__ void step() const {
    constexpr int WARPS = LARGE_BLOCK / WARP;
    int side = my.near_side;
    i64 count = my.stage == ADOPTING ? n_to_pass() : my.near[side];
    int batch = min(count / WARPS + 1, i64(WARP));
    for (i64 first = threadIdx.x / WARP * batch; first < count; first += WARPS * batch) {
      Exits row{};
      if (i64 place = first + warp_rank(); warp_rank() < batch && place < count) {
        row.node = my.stage == ADOPTING ? passed(place) : queue(side)[place];
        if (my.stage != ADOPTING) marks(side, row.node) = 0;
        row.distance = distance(row.node);
        bool is_early = my.stage == LEVELLING && parent(row.node) >> EDGE_BITS > my.steps;
        if (is_left(row.node) && !is_early) row.edges = job.graph.row(row.node);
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
      if (my.steps > 64 || my.expanded > 3 * fresh + 8 * LARGE_BLOCK) {
        my.width = fmax(my.width / 2, job.narrowest);
      } else if (my.steps < 16 && my.expanded < 2 * fresh + 4 * LARGE_BLOCK) {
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
  }

  // Writes the results, unless the listing is full.
  __device__ bool finish() const {
    if (job.keys && !(job.cell_starts ? list_routes() : list_reached())) return false;
    if (job.demand) add_loads();
    if (job.cell_starts) write_lengths();
    __syncthreads();
    for (i64 i = threadIdx.x; i < n_to_pass(); i += LARGE_BLOCK) {
      distances[passed(i)] = UNTOUCHED;
      if (parents) parents[passed(i)] = UNTOUCHED;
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
