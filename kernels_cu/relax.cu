// Lowers each cell's key to the least that its in-edges offer, until none falls: shortest paths,
// their trees, or labels, as RULE says. Many searches run as one, on a row of cells each.
//
// It is the near-far method of Davidson, Baxter, Garland and Owens. Only keys within a window are
// queued, and the window's width follows the work that it brings. The keys are the whole state: a
// scan of them fills the queue when the window moves, after an overflow and on a relaunch. The
// result does not depend on the order of the work, so a block may run ahead on a thin frontier.
#include "relax.cuh"

class Relaxation {
  const Relax& job;
  LocalQueues& block;
  int side = 0;  // Which of the grid's two queues is being read.

  __device__ Entry* queue(int which) const { return job.queues + i64(which) * job.queue_length; }

  __device__ Worklist worklist(Tally& tally) const {
    return {block,          tally, queue(side ^ 1), job.queue_length, unsigned(job.local_capacity),
            job.piece_shift};
  }

  __device__ static unsigned tag(u64 key) { return RULE::rank(key) ^ RULE::rank(key) >> 32; }

  // Lowers the cells' keys to the offers, and queues those that fell within the window.
  template <int BATCH>
  __device__ void accept(const int (&heads)[BATCH], const unsigned (&cells)[BATCH],
                         u64 (&offers)[BATCH], u64 ceiling, Worklist& next) const {
    u64 before[BATCH];
    Entry rows[BATCH];
    if (BATCH > 1) {  // On a wide frontier, a load spares most of the atomics.
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        before[i] = offers[i] == UNREACHED ? 0 : __ldcg(job.keys + cells[i]);
      }
#pragma unroll
      for (int i = 0; i < BATCH; ++i) offers[i] = offers[i] < before[i] ? offers[i] : UNREACHED;
    }
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      before[i] = offers[i] == UNREACHED ? 0 : atomicMin(job.keys + cells[i], offers[i]);
      rows[i] = {offers[i] < ceiling ? job.graph.row(heads[i]) : Range{}, cells[i], tag(offers[i])};
    }
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      if (RULE::rank(offers[i]) >= RULE::rank(before[i])) rows[i].edges = Range{};
    }
    next.append(rows);
  }

  // Deals `entries` to the warps in turn, which spreads a hub's pieces, and expands them.
  template <int BATCH>
  __device__ void advance(const Entry* entries, unsigned count, unsigned warp, unsigned warps,
                          u64 ceiling, Worklist& next) const {
    for (unsigned first = warp; first < count; first += WARP * warps) {
      unsigned mine = first + warp_rank() * warps;
      Entry entry = mine < count ? entries[mine] : Entry{};
      u64 key = mine < count ? __ldcg(job.keys + entry.cell) : UNREACHED;
      int node = entry.cell % unsigned(job.graph.nodes);
      Message sent = RULE::send(job, entry.cell, node, key);
      Range row = key < ceiling && tag(key) == entry.tag ? entry.edges : Range{};
      expand<BATCH>(job.graph, row, [&](auto& heads, auto& owners, auto& edges) {
        unsigned cells[BATCH];
        u64 offers[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; ++i) {
          Message message{from_thread(sent.key, owners[i]), from_thread(sent.given, owners[i])};
          cells[i] = from_thread(entry.cell - node, owners[i]) + heads[i];
          offers[i] =
              edges[i] == NO_EDGE ? UNREACHED : RULE::offer(job, message, edges[i], cells[i]);
        }
        accept(heads, cells, offers, ceiling, next);
      });
    }
  }

 public:
  __device__ Relaxation(const Relax& job, LocalQueues& block) : job(job), block(block) {
    if (threadIdx.x == 0) block.clear();
  }

  // Queues every cell whose key lies from `floor` up to `ceiling`.
  __device__ void gather(u64 floor, u64 ceiling, Tally& tally) {
    constexpr int BATCH = 4;
    Worklist next = worklist(tally);
    unsigned nearest = 0;
    for (i64 first = grid_warp() * BATCH * WARP; first < job.cells; first += BATCH * grid_size()) {
      u64 keys[BATCH];
      Entry rows[BATCH];
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        unsigned cell = first + i * WARP + warp_rank();
        keys[i] = cell < job.cells ? __ldcg(job.keys + cell) : UNREACHED;
      }
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        unsigned cell = first + i * WARP + warp_rank();
        bool within = floor <= keys[i] && keys[i] < ceiling;
        rows[i] = {within ? job.graph.row(cell % unsigned(job.graph.nodes)) : Range{}, cell,
                   tag(keys[i])};
        if (ceiling <= keys[i] && keys[i] != UNREACHED) {
          nearest = max(nearest, ~unsigned(keys[i] >> 32));
        }
      }
      next.append(rows);
    }
    nearest = warp_max(nearest);
    if (warp_rank() == 0 && nearest) atomicMax(&block.nearest, nearest);
    next.flush();
    side ^= 1;
  }

  // Expands the grid's queue, and then each block its own, for up to `steps` steps in all.
  __device__ void round(unsigned entries, int steps, u64 ceiling, Tally& tally) {
    Worklist next = worklist(tally);
    if (steps == 1) {
      advance<2>(queue(side), entries, grid_warp(), grid_warps(), ceiling, next);
    } else {
      advance<1>(queue(side), entries, grid_warp(), grid_warps(), ceiling, next);
    }
    while (next.step + 1 < steps) {
      __syncthreads();
      unsigned count = next.local_count();
      if (count == 0 || count > next.local_capacity / 2) break;
      const Entry* queued = next.local();
      next.swap();
      advance<1>(queued, count, threadIdx.x / WARP, BLOCK / WARP, ceiling, next);
    }
    next.flush();
    side ^= 1;
  }
};

extern "C" __global__ void __launch_bounds__(BLOCK, 1) relax(const __grid_constant__ Relax job) {
  __shared__ LocalQueues queues;
  Phases<Tally> phases(job.tallies);
  Relaxation relaxation(job, queues);
  Window window = *job.window;
  phases.finish();

  int level = job.level;
  unsigned modes = 0;
  while (window.floor < UNREACHED && level < job.stop) {
    u64 ceiling = window.ceiling();
    relaxation.gather(window.floor, ceiling, phases.tally());
    Tally queued = phases.finish();
    if (queued.entries == 0) {
      // No key can fall before the nearest one's turn, so the window jumps there.
      ceiling = queued.nearest ? max(ceiling, u64(~queued.nearest) << 32) : UNREACHED;
      ++level;
    }
    u64 work = 0;
    while (0 < queued.entries && queued.entries <= job.queue_length && level < job.stop) {
      work += queued.edges;
      if (work > job.many_edges && window.width > job.narrowest) {
        double share = fmax(0.5 * job.many_edges / work, 1.0 / 16);
        window.width = fmax(share * window.width, job.narrowest);
        ceiling = window.ceiling();
        work = job.few_edges;
        modes |= SHRINK;
      }
      bool thin = queued.entries <= gridDim.x * job.local_capacity / HEADROOM &&
                  queued.edges <= grid_size() * job.narrow_steps;
      int steps = thin ? job.narrow_steps : 1;
      relaxation.round(queued.entries, steps, ceiling, phases.tally());
      queued = phases.finish();
      level += 1 + queued.extra_steps;
      modes |= (steps > 1 ? NARROW : PUSH) | (queued.entries > job.queue_length ? SPILL : 0);
    }
    if (queued.entries == 0) {
      window.floor = ceiling;
      if (work < job.few_edges) window.width *= 2;
    }
  }
  if (grid_rank() == 0) {
    *job.window = window;
    *job.report = {level, window.floor >= UNREACHED, modes};
  }
}
