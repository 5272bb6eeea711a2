// Spreads rows of bits to their fixed point, level by level, in one cooperative launch.
//
// A lane is a source, as in Then et al.'s multi-source BFS, or a dataflow fact. A dense level
// pulls whole columns and skips the rows that already hold every live lane. A sparse level pushes
// single words from a worklist. The frontier's table is always complete, so a worklist that
// overflows loses nothing: the next level pulls.
//
// A closure that records no depths and has no limit need not keep its levels EXACT. Its bits may
// then run ahead: in narrow rounds on a thin frontier, and in sweeps on a dense one.
#include "lanes_pull.cuh"
#include "lanes_push.cuh"

extern "C" __global__ void __launch_bounds__(BLOCK, 1) spread(const __grid_constant__ Lanes lanes) {
  __shared__ Shared block;
  __shared__ Bits live_columns[LIVE_WORDS / VECTOR];
  unsigned* live = live_columns[0].words;  // Lanes outside it have died out.
  for (int i = threadIdx.x; i < sizeof(block) / 4; i += BLOCK) {
    reinterpret_cast<unsigned*>(&block)[i] = 0;
  }
  if (threadIdx.x < LIVE_WORDS) live[threadIdx.x] = ~0u;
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
    bool sparse = edges <= lanes.push_edges && edges * lanes.push_cost <= pull_cost;
    Tally& tally = phases.tally();
    if (sparse && !listed) {
      Arrivals arrivals(lanes, block, tally, level);
      collect(lanes, level, start, arrivals);
      arrivals.flush();
      phases.finish();
      start = nullptr;
      listed = true;
    } else if (sparse && !overflowed) {
      Arrivals arrivals(lanes, block, tally, level + 1);
      // The first levels are thin on any graph.
      bool thin = level > 1 && edges <= gridDim.x * lanes.local_capacity / HEADROOM;
      if (!EXACT && thin && lanes.narrow_steps > 1) {
        push_narrow(lanes, level, tally, arrivals);
        modes |= NARROW;
      } else {
        push_cells(lanes, level, tally, arrivals, Ahead{});
      }
      arrivals.flush();
      phases.finish();
      if (unsigned pieces = tally.pieces) {
        arrivals.resume();
        carry_all(lanes, pieces, grid_warp(), grid_warps(), arrivals, Ahead{},
                  [&](unsigned i) { return lanes.pieces[i]; });
        arrivals.flush();
        phases.wait();
        modes |= HUBS;
      }
      modes |= PUSH;
      ++level;
    } else {
      Arrivals arrivals(lanes, block, tally, level + 1);
      if (int direction = sweep_direction(lanes)) {
        pull_rows<true>(lanes, level, live, direction, arrivals);
        modes |= SWEEP;
      } else {
        pull_rows<false>(lanes, level, live, 0, arrivals);
      }
      if (lanes.tails.count) {
        phases.wait();  // The tails add to words that the rows have just stored.
        pull_tails(lanes, level, live);
        phases.wait();
        settle_tails(lanes, level, arrivals);
      }
      arrivals.flush();
      phases.finish();
      if (threadIdx.x < LIVE_WORDS) live[threadIdx.x] = tally.live[threadIdx.x];
      __syncthreads();
      pull_cost = row_cost + tally.pulled;
      modes |= sparse ? PULL | SPILL : PULL;
      listed = false;
      ++level;
    }
    overflowed = tally.overflowed;
    edges = tally.edges;
  } while (edges > 0 && level < lanes.stop);
  if (grid_rank() == 0) *lanes.report = {level, edges == 0, modes};
}
