// Brandes' method for a deep or weighted graph, with a block to each source.
//
// The distances are known, and the tight edges are marked first. A block then takes the nodes in
// Kahn's topological order of those, and again backwards. Each node adds up its own row, so the
// order within a level changes no bit.
#include "common/fixed_point.cuh"
#include "common/graph.cuh"

namespace network {
struct TightEdges {
  FIELDS(TightEdgesArgs);
};

// A thread takes 32 edges for one source, and its neighbours take them for the next sources.
extern "C" __global__ void mark_tight(const __grid_constant__ TightEdges job) {
  i64 words = (job.edges + 31) / 32;
  i64 word = grid_rank() / job.n_sources;
  i64 source = grid_rank() % job.n_sources;
  if (word >= words) return;
  auto distance = [&](i64 node) { return __ldg(job.distances + node * job.n_sources + source); };
  unsigned leaving = 0;
  unsigned entering = 0;
#pragma unroll 8
  for (int bit = 0; bit < 32; ++bit) {
    i64 edge = min(32 * word + bit, job.edges - 1);
    double own = distance(__ldg(job.tails + edge));
    double other = distance(__ldg(job.graph.indices + edge));
    double weight = job.weights ? __ldg(job.weights + edge) : 1.0;
    double near = fmin(own, other);
    double far = fmax(own, other);
    if (near + weight != far || !isfinite(far) || edge != 32 * word + bit) continue;
    if (near == far) *job.has_absorbed = 1;
    leaving |= unsigned(own < other) << bit;
    entering |= unsigned(other < own) << bit;
  }
  if (job.entering) job.entering[source * words + word] = entering;
  if (!job.leaving) return;
  job.leaving[source * words + word] = leaving;
  for (; leaving; leaving &= leaving - 1) {
    int head = job.graph.indices[32 * word + __ffs(leaving) - 1];
    atomicAdd(job.awaited + source * job.graph.nodes + head, 1);
  }
}

// A number with an exponent of its own, since a mesh has more than 10^308 paths.
struct alignas(16) PathCount {
  double mantissa;
  int exponent;

  __device__ double over(int other) const {
    return exponent == other ? mantissa : ldexp(mantissa, exponent - other);
  }
  __device__ PathCount operator+(PathCount other) const {
    int larger = max(exponent, other.exponent);
    return {over(larger) + other.over(larger), larger};
  }
  __device__ PathCount normalised() const {
    return mantissa > 0x1p512 ? PathCount{mantissa * 0x1p-512, exponent + 512} : *this;
  }
};

// The term of a walk that adds nothing up.
struct alignas(int) Nothing {
  __device__ Nothing operator+(Nothing) const { return {}; }
};

struct Dag {
  FIELDS(DagArgs);

  // Each thread brings up to 32 edges, and the warp shares out the tight ones, so that their loads
  // overlap. Each gets the sum of its own terms, in their order.
  template <class Sum, class Context, class Term>
  __device__ Sum deal(Range edges, Context mine, Term term) const {
    const unsigned* tight = bits + blockIdx.x * words;
    u64 both = edges.size() ? u64(tight[(edges.end - 1) / 32]) << 32 | tight[edges.begin / 32] : 0;
    unsigned picked = both >> edges.begin % 32 & ((1ull << edges.size()) - 1);
    Shares shares(__popc(picked));
    int before = shares.through - __popc(picked);
    Sum total{};
    for (int first = 0; first < shares.total; first += WARP) {
      int item = first + warp_rank();
      int owner = shares.owner(item);
      int bit = nth_set_bit(from_thread(picked, owner), item - from_thread(before, owner));
      Offset begin = from_thread(edges.begin, owner);
      Context context = from_thread(mine, owner);
      Sum value = item < shares.total ? term(context, begin + bit) : Sum{};
      if (__is_empty(Sum)) continue;
      int end = min(shares.through - first, WARP);
      for (int rank = max(before - first, 0); __any_sync(WHOLE_WARP, rank < end); ++rank) {
        Sum one = from_thread(value, rank);
        if (rank < end) total = total + one;
      }
    }
    return total;
  }

  // The sum of `term(context, edge)` over a node's tight edges. The whole warp calls it, and shares
  // the long rows.
  template <class Context, class Term>
  __device__ auto sum(int node, Context mine, Term term) const {
    using Sum = decltype(term(mine, 0));
    Range row = node == NO_NODE ? Range{} : graph.row(node);
    Sum total = deal<Sum>(row.first(WARP), mine, term);
    for (unsigned left = __ballot_sync(WHOLE_WARP, row.size() > WARP); left; left &= left - 1) {
      int owner = __ffs(left) - 1;
      Context context = from_thread(mine, owner);
      Sum part{};
      for (Range rest = from_thread(row, owner).after(WARP); rest.size();
           rest = rest.after(WARP * WARP)) {
        part = part + deal<Sum>(rest.after(WARP * warp_rank()).first(WARP), context, term);
      }
      for (int distance = WARP / 2; distance > 0; distance /= 2) {
        part = part + from_thread(part, warp_rank() ^ distance);
      }
      if (warp_rank() == owner) total = total + part;
    }
    return total;
  }
};

// How far a block has come. It is kept between launches.
struct Sweep {
  enum Stage : int { NEW, OUTWARDS, BACK, DONE } stage;
  int level;
  int listed;
  int level_end;
};

struct Sweeps {
  FIELDS(SweepsArgs);

  __device__ double mass(int node) const { return masses ? __ldg(masses + node) : 1; }
};

class Sweeper {
  const Sweeps& job;
  Sweep& my;
  i64 first_cell;

  __device__ PathCount& count(int node) const { return job.counts[first_cell + node]; }
  __device__ int& listed(int place) const { return job.order[first_cell + place]; }
  __device__ int& level_end(int level) const { return job.level_ends[first_cell + level]; }

  // Counts a node's paths, and lists the nodes that awaited only this one.
  __device__ void count_paths(int node) const {
    PathCount paths = job.incoming.sum(
        node, 0, [&](int, Offset edge) { return count(job.incoming.graph.indices[edge]); });
    if (node != NO_NODE) count(node) = my.level ? paths.normalised() : PathCount{1, 0};
    job.outgoing.sum(node, 0, [&](int, Offset edge) {
      int head = job.outgoing.graph.indices[edge];
      if (atomicAdd(job.awaited + first_cell + head, -1) == 1)
        listed(atomicAdd(&my.listed, 1)) = head;
      return Nothing{};
    });
  }

  // Turns a node's count into what each of its paths carries, with the exponent negated.
  __device__ void pass_back(int node) const {
    PathCount paths = node == NO_NODE ? PathCount{} : count(node);
    double passing = job.outgoing.sum(node, paths, [&](PathCount tail, Offset edge) {
      PathCount head = count(job.outgoing.graph.indices[edge]);
      double flow = PathCount{tail.mantissa * head.mantissa, tail.exponent}.over(head.exponent);
      if (job.of_edges) job.scores.add(edge, flow);
      return flow;
    });
    if (node == NO_NODE) return;
    count(node).mantissa = (job.mass(node) + passing) / paths.mantissa;
    if (job.of_edges || !(job.endpoints || my.level)) return;
    job.scores.add(node, job.mass(job.sources[blockIdx.x]) * passing + (job.endpoints && my.level));
  }

 public:
  __device__ Sweeper(const Sweeps& job, Sweep& sweep)
      : job(job), my(sweep), first_cell(i64(blockIdx.x) * job.outgoing.graph.nodes) {}

  __device__ void take_level() const {
    int end = my.level_end;
    for (i64 place = (my.level ? level_end(my.level - 1) : 0) + threadIdx.x;
         place - warp_rank() < end; place += BLOCK) {
      int node = place < end ? listed(place) : NO_NODE;
      if (my.stage == Sweep::OUTWARDS) count_paths(node);
      if (my.stage == Sweep::BACK) pass_back(node);
    }
  }

  // For one thread.
  __device__ void turn() const {
    if (my.stage == Sweep::NEW) {
      listed(0) = job.sources[blockIdx.x];
      my = {Sweep::OUTWARDS, 0, 1, level_end(0) = 1};
    } else if (my.stage == Sweep::BACK) {
      if (my.level) my.level_end = level_end(my.level - 1);
      if (--my.level < 0) my.stage = Sweep::DONE;
    } else if (my.listed > my.level_end) {
      my.level_end = level_end(++my.level) = my.listed;
    } else {
      my.stage = Sweep::BACK;
    }
  }
};

extern "C" __global__ void __launch_bounds__(BLOCK, 4)
    sweep_paths(const __grid_constant__ Sweeps job) {
  __shared__ Sweep my;
  if (threadIdx.x == 0) my = job.sweeps[blockIdx.x];
  __syncthreads();
  Sweeper sweeper(job, my);
  i64 deadline = clock64() + job.cycles;
  for (bool is_late = false; my.stage != Sweep::DONE && !is_late;) {
    sweeper.take_level();
    __syncthreads();
    if (threadIdx.x == 0) sweeper.turn();
    is_late = __syncthreads_or(clock64() > deadline);
  }
  if (threadIdx.x > 0) return;
  job.sweeps[blockIdx.x] = my;
  if (my.stage != Sweep::DONE) *job.is_busy = 1;
}
}  // namespace network
