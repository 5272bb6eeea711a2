// A sweep of the Leiden method, in which each awake node moves to its best community.
//
// Each row has a hash table with two slots for each edge, so all steps are shared out by edges,
// however large a hub is. The weights are whole numbers, whose sums are exact in any order.
#include "common/grid_barrier.cuh"
#include "network/links.cuh"

namespace network {
constexpr int STAY = 0x7fffffff;

struct alignas(16) Strength {
  double out;
  double in;
};

// A run of nodes that decide at once.
struct Turn {
  i64 first;
  i64 end;
  i64 first_edge;
  i64 end_edge;
};

struct Moves {
  FIELDS(MovesArgs);
};

class Mover {
  static constexpr int BATCH = 2;

  const Moves& job;
  Turn turn;
  int first_segment;
  int end_segment;

  // Calls `visit(node, head, edge)` for the edges of this turn's nodes that `is_wanted`.
  template <class Filter, class Visit>
  __device__ void for_edges(Filter is_wanted, Visit visit) const {
    i64 nodes = turn.end - turn.first;
    i64 parts = nodes + end_segment - first_segment;
    for (i64 first = grid_warp(); first < parts; first += WARP * grid_warps()) {
      i64 mine = first + warp_rank() * grid_warps();
      i64 slot = mine < nodes ? turn.first + mine : job.graph.nodes + first_segment + mine - nodes;
      RowPart part = mine < parts ? job.segments.part(job.graph, slot) : RowPart{};
      if (part.edges.size() && !is_wanted(part.node)) part.edges = Range{};
      expand<BATCH>(job.graph, part.edges, [&](auto& heads, auto& owners, auto& edges) {
#pragma unroll
        for (int i = 0; i < BATCH; ++i) {
          int node = from_thread(part.node, owners[i]);
          if (edges[i] != NO_EDGE) visit(node, heads[i], edges[i]);
        }
      });
    }
  }

  // A score and a label, as one number that sorts by both.
  __device__ i64 bid(int node, int label, double links) const {
    Strength own = job.strengths[node];
    Strength total = job.totals[label];
    bool stays = label == job.labels[node];
    if (stays) total = {total.out - own.out, total.in - own.in};
    double products = __dmul_rn(own.out, total.in) + __dmul_rn(own.in, total.out);
    int bits = __float_as_int(float(links - __dmul_rn(job.penalty, products)));
    return i64(bits ^ (bits >> 31 & STAY)) * (1ll << 32) + (stays ? STAY : label);
  }

  __device__ int choice(int node) const {
    return turn.first <= node && node < turn.end ? int(job.bids[node]) : STAY;
  }

  __device__ void add_strength(int node, int label, double sign) const {
    atomicAdd(&job.totals[label].out, sign * job.strengths[node].out);
    atomicAdd(&job.totals[label].in, sign * job.strengths[node].in);
  }

 public:
  __device__ Mover(const Moves& job, Turn turn)
      : job(job),
        turn(turn),
        first_segment(job.segments.first_of(turn.first)),
        end_segment(job.segments.first_of(turn.end)) {}

  __device__ void add_up_links() const {
    for_edges([&](int node) { return job.is_awake[node]; },
              [&](int node, int head, Offset edge) {
                if (job.bounds && job.bounds[head] != job.bounds[node]) return;
                Range row = job.graph.row(node);
                job.tables.add(2 * (row.begin - turn.first_edge), 2u * row.size(), job.labels[head],
                               job.weights[edge]);
              });
  }

  // It leaves the tables empty again.
  __device__ void choose() const {
    for_edges([&](int node) { return job.is_awake[node]; },
              [&](int node, int, Offset edge) {
                i64 best = job.no_bid;
                if (edge == job.graph.indptr[node]) {
                  best = bid(node, job.labels[node], 0);
                  if (!job.totals[node].out && !job.totals[node].in) best = max(best, i64(node));
                }
                i64 first = 2 * (edge - turn.first_edge);
                for (i64 slot = first; slot < first + 2; ++slot) {
                  int label = job.tables.labels[slot];
                  if (label == NO_NODE) continue;
                  best = max(best, bid(node, label, job.tables.sums[slot]));
                  job.tables.labels[slot] = NO_NODE;
                  job.tables.sums[slot] = 0;
                }
                if (best != job.no_bid && best > __ldcg(job.bids + node))
                  atomicMax(job.bids + node, best);
              });
  }

  __device__ void move() const {
    for (i64 node = turn.first + grid_rank(); node < turn.end; node += grid_size()) {
      int label = choice(node);
      job.is_awake[node] = label != STAY;
      if (label == STAY) continue;
      atomicAdd(job.wanted, 1);
      if (int reply = choice(label); reply != STAY && (reply != node || label > node)) continue;
      add_strength(node, job.labels[node], -1);
      add_strength(node, label, 1);
      job.labels[node] = label;
      if (job.bounds) job.is_awake[label] = false;
    }
  }

  __device__ void wake_neighbours() const {
    for_edges([&](int node) { return job.labels[node] == int(job.bids[node]); },
              [&](int node, int head, Offset) {
                if (job.labels[head] != job.labels[node]) job.is_awake[head] = true;
              });
  }
};

extern "C" __global__ void __launch_bounds__(LARGE_BLOCK, 1)
    move_nodes(const __grid_constant__ Moves job) {
  for (int turn = 0; turn < job.n_turns; ++turn) {
    Mover mover(job, job.turns[turn]);
    mover.add_up_links();
    grid_barrier();
    mover.choose();
    grid_barrier();
    mover.move();
    grid_barrier();
    if (job.bounds) continue;
    mover.wake_neighbours();
    grid_barrier();
  }
}
}  // namespace network
