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
// A level takes one to three of these, each of which ends in a grid barrier.
enum class Step { LIST, CELLS, HUBS, ROWS };

// Returns the modes that it used.
__device__ unsigned pull_level(const Lanes& lanes, Level level, const unsigned* live,
                               bool is_marked, Arrivals& arrivals) {
  int direction = sweep_direction(lanes);
  if (direction) {
    pull_rows<true>(lanes, level, live, direction, false, arrivals);
  } else {
    pull_rows<false>(lanes, level, live, 0, is_marked, arrivals);
  }
  if (is_marked) return MARK;
  if (lanes.segments.count) {
    grid_barrier();  // The segments add to words that the rows have just stored.
    pull_segments(lanes, level, live);
    grid_barrier();
    settle_segments(lanes, level, arrivals);
  }
  return direction ? PULL | SWEEP : PULL;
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
  const u64 row_cost = u64(lanes.outgoing.nodes) * lanes.columns();
  u64 pull_cost = row_cost + u64(lanes.incoming.indptr[lanes.incoming.nodes]) * lanes.columns();
  u64 edges = 0;
  int pulls = 0;
  unsigned pieces = 0;
  unsigned modes = 0;
  bool marking = false;
  // Each step is written out once, since the compiler's time follows the length of the code.
  for (Step step = Step::LIST;;) {
    Tally& tally = phases.tally();
    Arrivals arrivals(lanes, block, tally, step == Step::LIST ? level : level + 1);
    // The first levels are thin on any graph.
    bool thin = level > 1 && edges <= gridDim.x * lanes.local_capacity / HEADROOM;
    if (step == Step::LIST && EXACT && lanes.sources && level == 0) {
      place_sources(lanes, arrivals);
    } else if (step == Step::LIST) {
      collect(lanes, {level, pulls}, arrivals);
    } else if (step == Step::ROWS) {
      modes |= pull_level(lanes, {level, pulls}, live, EXACT && marking, arrivals);
    } else if (!EXACT && step == Step::CELLS && thin && lanes.narrow_steps > 1) {
      push_narrow(lanes, level, tally, arrivals);
      modes |= NARROW;
    } else {
      if (pieces) arrivals.resume();
      // A mark waits for no answer, since one pass over the rows then finds what is new.
      push(lanes, level, pieces, tally, [&](int node, int word, unsigned bits) {
        if (EXACT && marking) {
          atomicOr(lanes.frontier(level + 1) + lanes.at(node, word), bits);
        } else {
          arrivals.offer(node, word, bits);
        }
      });
    }
    arrivals.flush();
    phases.finish();

    edges = tally.edges + (step == Step::HUBS ? edges : 0);
    pieces = tally.pieces;
    if (pieces || (marking && step != Step::ROWS)) {
      step = pieces ? Step::HUBS : Step::ROWS;
      modes |= pieces ? HUBS : 0;
      continue;
    }
    bool is_listed = step != Step::ROWS;
    if (!is_listed) {
      if (threadIdx.x < LIVE_WORDS) live[threadIdx.x] = tally.live[threadIdx.x];
      __syncthreads();
      pull_cost = row_cost + tally.pulled;
    }
    level += step != Step::LIST;
    pulls = is_listed ? 0 : pulls + 1;
    if (edges == 0 || (level >= lanes.stop && (is_listed || !lanes.is_whole))) break;
    if (level >= lanes.stop) {
      step = Step::LIST;  // The next launch expects `seen` to be complete.
      marking = false;
      continue;
    }

    bool affordable = edges <= lanes.push_edges;
    bool sparse = affordable && edges * lanes.push_cost <= pull_cost;
    bool can_push = is_listed && !tally.overflowed;
    marking = EXACT && can_push && affordable && 2 * edges > row_cost &&
              edges * lanes.mark_cost <= pull_cost;
    step = marking || (sparse && can_push) ? Step::CELLS
           : sparse && !is_listed          ? Step::LIST
                                           : Step::ROWS;
    modes |= !sparse || marking || !is_listed ? 0 : can_push ? PUSH : SPILL;
  }
  if (grid_rank() == 0) *lanes.report = {level, edges == 0, modes};
}
}  // namespace multi_source
