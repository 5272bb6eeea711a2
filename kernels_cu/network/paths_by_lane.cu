// One level of Brandes' method for a shallow graph, with a thread of a warp to each of 32 sources.
//
// On the way out, a node's value is its number of paths: the sum over the level before. On the way
// back it becomes what each of those paths carries, from the sum over the level after. The levels
// are known as bits, so only the values on shortest paths are read. No count can overflow, as
// there are at most 32 levels.
#include "common/fixed_point.cuh"
#include "common/graph.cuh"

namespace network {
struct Hubs {
  FIELDS(HubsArgs);
};

// A warp to each source.
extern "C" __global__ void find_hubs(const Hubs job) {
  i64 source = grid_rank() / WARP;
  if (source >= job.n_sources) return;
  Range row = job.graph.row(job.sources[source]);
  u64 first = 0;
  u64 second = 0;
  for (i64 edge = i64(row.begin) + warp_rank(); edge < row.end; edge += WARP) {
    int node = job.graph.indices[edge];
    u64 key = u64(job.graph.row(node).size()) << 32 | node;
    second = max(second, min(first, key));
    first = max(first, key);
  }
  u64 best = warp_max(first);
  u64 next = warp_max(first == best ? second : first);
  if (warp_rank() == 0) job.pairs[source] = best << 32 | unsigned(next);
}

struct LaneLevel {
  FIELDS(LaneLevelArgs);
};

extern "C" __global__ void place_lanes(const LaneLevel job) {
  i64 lane = grid_rank();
  if (lane >= job.n_sources) return;
  job.frontier[i64(job.sources[lane]) * job.row_words + lane / 32] = 1u << lane % 32;
}

// Leaves in the frontier what has not been seen, and writes that down as the level.
extern "C" __global__ void keep_new_lanes(const LaneLevel job) {
  // A block takes 8 words of 32 nodes, which fill whole sectors in both layouts.
  i64 groups = (job.nodes + 31) / 32;
  i64 node = blockIdx.x % groups * 32 + threadIdx.x / 8;
  int word = blockIdx.x / groups * 8 + threadIdx.x % 8;
  i64 cell = node * job.row_words + word;
  if (node >= job.nodes || 32 * word >= job.n_sources) return;
  unsigned fresh = job.frontier[cell] & ~job.seen[cell];
  job.level[word * i64(job.nodes) + node] = job.frontier[cell] = fresh;
  if (!fresh) return;
  job.seen[cell] |= fresh;
  if (*job.deepest != job.depth) *job.deepest = job.depth;
}

struct LevelSums {
  FIELDS(LevelSumsArgs);

  __device__ double mass(int node) const { return masses ? __ldg(masses + node) : 1; }
};

// A warp's view of the tables of one word of sources, and of 32 of the rows or segments.
class Word {
  const LevelSums& job;
  const unsigned* summed;
  double* values;  // Of this thread's lane.

 public:
  const unsigned* own;
  double* partials;
  i64 first;
  int lane;  // This thread's, among all the sources.
  bool exists;

  __device__ Word(const LevelSums& job, int items) : job(job) {
    int warps = (items + WARP - 1ll) / WARP;
    i64 word = grid_rank() / WARP / warps;
    first = grid_rank() / WARP % warps * WARP;
    lane = word * WARP + warp_rank();
    exists = word < job.words;
    own = job.own + word * job.graph.nodes;
    summed = job.summed + word * job.graph.nodes;
    values = job.values + word * job.graph.nodes * WARP + warp_rank();
    partials = job.partials + word * job.segments.count * WARP + warp_rank();
  }

  __device__ double& value(int node) const { return values[i64(node) * WARP]; }
  __device__ static bool is_mine(unsigned lanes) { return lanes >> warp_rank() & 1; }

  // The sum of each lane's values at the far ends of up to 32 edges, in the edges' order.
  __device__ double sum(RowPart part, unsigned lanes) const {
    constexpr int BATCH = 4;
    bool has_edge = warp_rank() < part.edges.size();
    int end = has_edge ? __ldg(job.graph.indices + part.edges.begin + warp_rank()) : 0;
    unsigned tight = has_edge ? __ldg(summed + end) & lanes : 0;
    double count = job.of_edges && is_mine(lanes) ? value(part.node) : 0;
    double total = 0;
    double carried = 0;  // By this thread's edge.
    for (unsigned left = __ballot_sync(WHOLE_WARP, tight); left;) {
      double terms[BATCH];
      int ranks[BATCH];
#pragma unroll
      for (int i = 0; i < BATCH; ++i, left &= left - 1) {
        ranks[i] = __ffs(left) - 1;
        int node = from_thread(end, ranks[i]);
        terms[i] = is_mine(from_thread(tight, ranks[i])) && left ? value(node) : 0;
      }
#pragma unroll
      for (int i = 0; i < BATCH; ++i) total += terms[i];
      if (!job.of_edges) continue;
      for (int i = 0; i < BATCH && ranks[i] >= 0; ++i) {
        double flow = warp_sum(count * terms[i]);
        if (warp_rank() == ranks[i]) carried = flow;
      }
    }
    job.scores.add(part.edges.begin + warp_rank(), carried);
    return total;
  }
};

// Each thread brings a part of a row, and the warp takes those of this level in turn.
template <class Visit>
__device__ void for_active(RowPart part, unsigned lanes, Visit visit) {
  for (unsigned left = __ballot_sync(WHOLE_WARP, lanes); left; left &= left - 1) {
    int rank = __ffs(left) - 1;
    visit(from_thread(part, rank), from_thread(lanes, rank), rank);
  }
}

extern "C" __global__ void sum_segments(const __grid_constant__ LevelSums job) {
  Word word(job, job.segments.count);
  if (!word.exists) return;
  i64 segment = word.first + warp_rank();
  RowPart mine = job.segments.part(job.graph, job.graph.nodes + segment);
  unsigned lanes = segment < job.segments.count ? word.own[mine.node] : 0;
  for_active(mine, lanes, [&](RowPart part, unsigned lanes, int rank) {
    double total = word.sum(part, lanes);
    if (word.is_mine(lanes)) word.partials[(word.first + rank) * WARP] = total;
  });
}

extern "C" __global__ void sum_rows(const __grid_constant__ LevelSums job) {
  Word word(job, job.graph.nodes);
  if (!word.exists) return;
  i64 node = word.first + warp_rank();
  unsigned lanes = node < job.graph.nodes ? word.own[node] : 0;
  RowPart mine{lanes && job.summed ? job.graph.row(node) : Range{}, int(node)};
  int first_segment = mine.edges.size() > job.segments.length ? job.segments.first_of(node) : 0;
  double source_mass =
      job.masses && word.lane < job.n_sources ? job.mass(job.sources[word.lane]) : 1;
  double score = 0;
  for_active(mine, lanes, [&](RowPart row, unsigned lanes, int rank) {
    double count = job.is_backward && word.is_mine(lanes) ? word.value(row.node) : 0;
    double total = word.sum({row.edges.first(job.segments.length), row.node}, lanes);
    const double* partial = word.partials + i64(from_thread(first_segment, rank)) * WARP;
    if (word.is_mine(lanes)) {
#pragma unroll 8
      for (Offset at = job.segments.length; at < row.edges.size(); at += job.segments.length) {
        total += *partial;
        partial += WARP;
      }
      word.value(row.node) = job.is_backward ? total + job.mass(row.node) / count
                             : job.summed    ? total
                                             : 1;
    }
    if (!job.scores_nodes) return;
    double passing = warp_sum(count * total * source_mass);
    if (warp_rank() == rank) score = passing + job.bonus * __popc(lanes);
  });
  job.scores.add(node, score);
}
}  // namespace network
