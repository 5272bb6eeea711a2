// Spreads rows of bits to their fixed point, level by level, in one cooperative launch.
//
// A lane is a source, as in Then et al.'s multi-source BFS, or a dataflow fact. A dense level
// pulls whole columns and skips the rows that already hold every live lane. A sparse level pushes
// single words from a worklist. The frontier's table is always complete, so a worklist that
// overflows loses nothing: the next level pulls. In between, a level only marks the words that
// it pushes.
//
// A closure that records no depths and has no limit need not keep its levels EXACT. Its bits may
// then run ahead: in narrow rounds on a thin frontier, and in sweeps on a dense one.
#include "multi_source/pull.cuh"
#include "multi_source/push.cuh"

namespace multi_source {
// Each of these three makes the next frontier, and returns the modes that it used.
__device__ unsigned push_level(const Lanes& lanes, int level, u64 edges, Phases<Tally>& phases,
                               Arrivals& arrivals) {
  Tally& tally = phases.tally();
  unsigned modes = PUSH;
  auto offer = [&](int node, int word, unsigned bits) { arrivals.offer(node, word, bits); };
  // The first levels are thin on any graph.
  bool thin = level > 1 && edges <= gridDim.x * lanes.local_capacity / HEADROOM;
  if (!EXACT && thin && lanes.narrow_steps > 1) {
    push_narrow(lanes, level, tally, arrivals);
    modes |= NARROW;
  } else {
    push_cells(lanes, level, tally, offer);
  }
  arrivals.flush();
  phases.finish();
  if (unsigned pieces = tally.pieces) {
    arrivals.resume();
    push_hubs(lanes, pieces, offer);
    arrivals.flush();
    grid_barrier();
    modes |= HUBS;
  }
  return modes;
}

__device__ unsigned pull_level(const Lanes& lanes, int level, const unsigned* live,
                               Arrivals& arrivals) {
  int direction = sweep_direction(lanes);
  if (direction) {
    pull_rows<SWEEP>(lanes, level, live, direction, arrivals);
  } else {
    pull_rows<PULL>(lanes, level, live, 0, arrivals);
  }
  if (lanes.segments.count) {
    grid_barrier();  // The segments add to words that the rows have just stored.
    pull_segments(lanes, level, live);
    grid_barrier();
    settle_segments(lanes, level, arrivals);
  }
  return direction ? PULL | SWEEP : PULL;
}

// A push that waits for no answer, since one pass over the rows then finds what is new.
__device__ unsigned mark_level(const Lanes& lanes, int level, const unsigned* live, Tally& tally,
                               Arrivals& arrivals) {
  auto mark = [&](int node, int word, unsigned bits) {
    atomicOr(lanes.frontier(level + 1) + lanes.at(node, word), bits);
  };
  push_cells(lanes, level, tally, mark);
  grid_barrier();
  unsigned pieces = tally.pieces;
  push_hubs(lanes, pieces, mark);
  grid_barrier();
  pull_rows<MARK>(lanes, level, live, 0, arrivals);
  return pieces ? MARK | HUBS : MARK;
}

extern "C" __global__ void __launch_bounds__(LARGE_BLOCK, 1)
    spread(const __grid_constant__ Lanes lanes) {
  __shared__ Shared block;
  __shared__ Bits live_columns[LIVE_WORDS / VECTOR];
  unsigned* live = live_columns[0].words;  // Lanes outside it have died out.
  for (int i = threadIdx.x; i < sizeof(block) / 4; i += LARGE_BLOCK) {
    reinterpret_cast<unsigned*>(&block)[i] = 0;
  }
  if (threadIdx.x < LIVE_WORDS) live[threadIdx.x] = ~0u;
  if (EXACT && lanes.sources) clear_rows(lanes);
  Phases<Tally> phases(lanes.tallies);
  phases.finish();

  int level = lanes.level;
  const unsigned* start = lanes.start;
  const u64 row_cost = u64(lanes.outgoing.nodes) * lanes.columns();
  u64 pull_cost = row_cost + u64(lanes.incoming.indptr[lanes.incoming.nodes]) * lanes.columns();
  bool overflowed = false;
  u64 edges = 0;
  bool listed = false;
  unsigned modes = 0;
  do {
    bool affordable = edges <= lanes.push_edges;
    bool sparse = affordable && edges * lanes.push_cost <= pull_cost;
    bool marking = EXACT && listed && !overflowed && affordable && 2 * edges > row_cost &&
                   edges * lanes.mark_cost <= pull_cost;
    Tally& tally = phases.tally();
    if (sparse && !listed) {
      Arrivals arrivals(lanes, block, tally, level);
      if (EXACT && lanes.sources && level == 0) {
        place_sources(lanes, arrivals);
      } else {
        collect(lanes, level, start, arrivals);
      }
      arrivals.flush();
      phases.finish();
      start = nullptr;
      listed = true;
    } else if (sparse && !overflowed && !marking) {
      Arrivals arrivals(lanes, block, tally, level + 1);
      modes |= push_level(lanes, level, edges, phases, arrivals);
      ++level;
    } else {
      Arrivals arrivals(lanes, block, tally, level + 1);
      if (marking) {
        modes |= mark_level(lanes, level, live, tally, arrivals);
      } else {
        modes |= pull_level(lanes, level, live, arrivals) | (sparse ? SPILL : 0);
      }
      arrivals.flush();
      phases.finish();
      if (threadIdx.x < LIVE_WORDS) live[threadIdx.x] = tally.live[threadIdx.x];
      __syncthreads();
      pull_cost = row_cost + tally.pulled;
      listed = false;
      ++level;
    }
    overflowed = tally.overflowed;
    edges = tally.edges;
  } while (edges > 0 && level < lanes.stop);
  if (grid_rank() == 0) *lanes.report = {level, edges == 0, modes};
}
}  // namespace multi_source
