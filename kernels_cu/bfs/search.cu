// Breadth-first search from one set of sources, with the level loop in one cooperative launch.
//
// A level either pushes from a queue of edge ranges or pulls against a bitmap, by the rule of
// Beamer, Asanovic and Patterson's direction-optimising BFS. A frontier that stays thin is pushed
// several levels per grid barrier, and one that looks set to lead to a pull only marks its heads.
// The depths are the whole state: the queue is rebuilt from them after a spill and on a relaunch.
#include "bfs/pull.cuh"
#include "bfs/push.cuh"

namespace bfs {
// Four nodes to a thread, since a byte apiece would leave the memory system idle.
__device__ void mark_reached(const Search& search) {
  int quads = search.outgoing.nodes / 4;
#pragma unroll 4
  for (int quad = grid_rank(); quad < quads; quad += grid_size()) {
    int4 depths = __ldcg(reinterpret_cast<const int4*>(search.depth) + quad);
    reinterpret_cast<uchar4*>(search.reached)[quad] =
        make_uchar4(depths.x >= 0, depths.y >= 0, depths.z >= 0, depths.w >= 0);
  }
  i64 node = 4 * quads + grid_rank();
  if (node < search.outgoing.nodes) search.reached[node] = search.depth[node] != UNREACHED;
}

extern "C" __global__ void __launch_bounds__(LARGE_BLOCK, 1)
    search(const __grid_constant__ Search search) {
  __shared__ Shared shared;
  Phases<Tally> phases(search.tallies);
  Push push(search, shared.staging);
  Pull pull(search);
  int level = search.level;
  if (level == 0) {
    for (i64 node = grid_rank(); node < search.outgoing.nodes; node += grid_size()) {
      search.depth[node] = UNREACHED;
    }
  }
  phases.finish();
  if (level == 0) push.queue_sources(phases.tally());
  Tally frontier = level == 0 ? phases.finish() : Tally{};

  bool queued = level == 0;
  bool finished = false;
  Count edges_left = search.edges;
  float last_edges = search.edges;
  int thin_levels = 0;
  unsigned modes = 0;
  while (level < search.stop && !finished) {
    if (!queued) {
      push.queue_level(level, phases.tally());
      frontier = phases.finish();
    }
    finished = frontier.entries == 0;
    if (finished) break;
    edges_left -= min(edges_left, frontier.edges);

    // The next frontier is taken to grow as this one did, but by no more than the mean degree.
    float growth = fminf(float(frontier.edges) / last_edges, search.mean_degree);
    float share = frontier.edges * search.pull_ratio / (edges_left + 1);
    last_edges = frontier.edges;
    if (frontier.edges > search.pull_edges && share * fmaxf(growth, 1) > 1) {
      unsigned* marks = nullptr;
      if (share <= 1) {
        marks = pull.clear_marks();
        grid_barrier();
        push.mark(frontier.entries, marks);
        grid_barrier();
        ++level;
        modes |= MARK;
      }
      pull.prepare(level, marks);
      phases.finish();
      Count before = 0;
      for (bool worthwhile = true; worthwhile && level < search.stop; ++level) {
        pull.advance(level, shared, phases.tally());
        Tally pulled = phases.finish();
        edges_left = pulled.edges;
        finished = pulled.found == 0 || edges_left == 0;
        worthwhile = !finished && (pulled.found > search.push_nodes || pulled.found > before);
        before = pulled.found;
      }
      if (!finished && level < search.stop) {
        push.queue_bitmap(pull.frontier(), phases.tally());
        frontier = phases.finish();
      }
      queued = true;
      thin_levels = 0;
      modes |= PULL;
      continue;
    }

    // Trust a thin frontier for a quarter as long as it has lasted.
    bool thin = frontier.edges <= gridDim.x * search.local_capacity / HEADROOM;
    int steps =
        thin ? max(1, min(min(thin_levels / 4, search.narrow_steps), search.stop - level)) : 1;
    if (steps > 1) {
      push.narrow(frontier.entries, level, steps, phases.tally());
    } else if (frontier.edges > grid_size()) {
      push.wide<4>(frontier.entries, level, phases.tally());
    } else {
      push.wide<1>(frontier.entries, level, phases.tally());
    }
    modes |= steps > 1 ? NARROW : PUSH;
    frontier = phases.finish();
    queued = frontier.unspilled == 0;
    if (queued) {
      level += steps;
      thin_levels = thin ? thin_levels + steps : 0;
    } else {
      // Recovery reads every depth, so a larger graph waits longer before it risks another spill.
      level = ~frontier.unspilled;
      thin_levels = -int(search.outgoing.nodes / grid_size());
      modes |= SPILL;
    }
  }
  if (search.reached) mark_reached(search);
  if (grid_rank() == 0) *search.report = {level, finished, modes};
}
}  // namespace bfs
