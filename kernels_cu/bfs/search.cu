// Breadth-first search from one set of sources, with the level loop in one cooperative launch.
//
// A level either pushes from a queue of edge ranges or pulls against a bitmap, by the rule of
// Beamer, Asanovic and Patterson's direction-optimising BFS. A frontier that stays thin is pushed
// several levels per grid barrier, and one that looks set to lead to a pull only marks its heads.
// The depths are the whole state: the queue is rebuilt from them after a spill and on a relaunch.
#include "bfs/pull.cuh"
#include "bfs/push.cuh"

namespace bfs {
// Both take four nodes to a thread, since one apiece would leave the memory system idle.
__device__ void clear_depths(const Search& search) {
  int quads = search.outgoing.nodes / 4;
#pragma unroll 1
  for (int quad = grid_rank(); quad < quads; quad += grid_size()) {
    reinterpret_cast<int4*>(search.depth)[quad] = {-1, -1, -1, -1};
  }
  i64 node = 4 * quads + grid_rank();
  if (node < search.outgoing.nodes) search.depth[node] = UNREACHED;
}

__device__ void mark_reached(const Search& search) {
  int quads = search.outgoing.nodes / 4;
#pragma unroll 2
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
  if (level == 0) clear_depths(search);
  phases.finish();

  Origin origin = level == 0 ? SOURCES : DEPTHS;
  Tally frontier{};
  bool finished = false;
  Count edges_left = search.edges;
  float last_edges = search.edges;
  int thin_levels = 0;
  unsigned modes = 0;
  // Each step is written out once, since the compiler's time follows the length of the code.
  do {
    if (origin != QUEUED) {
      push.queue(origin, level, pull.frontier(), phases.tally());
      frontier = phases.finish();
      origin = QUEUED;
    }
    finished = frontier.entries == 0;
    if (finished || level == search.stop) break;
    edges_left -= min(edges_left, frontier.edges);

    // The next frontier is taken to grow as this one did, but by no more than the mean degree.
    float growth = fminf(__fdividef(frontier.edges, last_edges), search.mean_degree);
    float share = __fdividef(frontier.edges * search.pull_ratio, edges_left + 1);
    last_edges = frontier.edges;
    bool pulling = frontier.edges > search.pull_edges && share * fmaxf(growth, 1) > 1;
    unsigned* marks = nullptr;
    if (pulling && share <= 1) {
      marks = pull.clear_marks();
      grid_barrier();
    }
    if (marks || !pulling) {
      // Trust a thin frontier for a quarter as long as it has lasted.
      bool thin = !marks && frontier.edges <= gridDim.x * search.local_capacity / HEADROOM;
      int steps =
          thin ? max(1, min(min(thin_levels / 4, search.narrow_steps), search.stop - level)) : 1;
      push.advance(frontier, level, steps, marks, phases.tally());
      frontier = phases.finish();
      modes |= marks ? MARK : steps > 1 ? NARROW : PUSH;
      level += steps;
      thin_levels = thin ? thin_levels + steps : 0;
    }
    if (frontier.unspilled) {
      // Recovery reads every depth, so a larger graph waits longer before it risks another spill.
      level = ~frontier.unspilled;
      thin_levels = -int(unsigned(search.outgoing.nodes) / unsigned(grid_size()));
      origin = DEPTHS;
      modes |= SPILL;
    }
    if (!pulling) continue;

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
    origin = BITMAP;
    thin_levels = 0;
    modes |= PULL;
  } while (level < search.stop && !finished);
  if (search.reached) mark_reached(search);
  if (grid_rank() == 0) *search.report = {level, finished, modes};
}
}  // namespace bfs
