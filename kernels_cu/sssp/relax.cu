// Label-correcting edge relaxation: it lowers each cell's key to the least that its in-edges offer.
// RULE makes that shortest paths, their trees, or labels. Many searches run as one, on a row of
// cells each.
//
// It is the near-far method of Davidson, Baxter, Garland and Owens. Only keys within a window are
// queued, and the window's width follows the work that it brings. The keys are the whole state: a
// scan of them fills the queue when the window moves, after an overflow and on a relaunch. The
// result does not depend on the order of the work, so a block may run ahead on a thin frontier.
#include "sssp/relax.cuh"

namespace sssp {
struct Shared {
  Staging<Entry> staging;
  unsigned nearest;
};

class Relaxation {
  using Queue = Worklist<Entry, Tally>;

  const Relax& job;
  Shared& block;
  GridQueues<Entry, Tally, Relax> queues;

  __device__ static unsigned tag(u64 key) { return RULE::rank(key) ^ RULE::rank(key) >> 32; }

  struct Sender {
    Message message;
    unsigned first_cell;  // Of its search.
    bool is_current;
  };

  __device__ Sender sender(Entry entry, u64 ceiling) const {
    u64 key = __ldcg(job.keys + entry.cell);
    int node = entry.cell % unsigned(job.graph.nodes);
    return {RULE::send(job, entry.cell, node, key), entry.cell - node,
            key < ceiling && tag(key) == entry.tag};
  }

  // Lowers the cells' keys to the offers, and fetches the rows of those that fell within the
  // window.
  template <int BATCH>
  __device__ void accept(const int (&heads)[BATCH], const unsigned (&cells)[BATCH],
                         u64 (&offers)[BATCH], u64 ceiling, Entry (&rows)[BATCH]) const {
    u64 before[BATCH];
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
  }

  // Expands the grid's queue. The whole warp calls `keep(rows)` with what is to be queued next.
  template <int BATCH, class Keep>
  __device__ void advance(unsigned entries, u64 ceiling, Keep keep) const {
    queues.deal(entries, [&](Entry entry) {
      Sender from = entry.edges.size() ? sender(entry, ceiling) : Sender{};
      Range row = from.is_current ? entry.edges : Range{};
      expand<BATCH, true>(job.graph, row, [&](auto& heads, auto& owners, auto& edges) {
        unsigned cells[BATCH];
        u64 offers[BATCH];
        Entry rows[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; ++i) {
          Message message = from_thread(from.message, owners[i]);
          cells[i] = from_thread(from.first_cell, owners[i]) + heads[i];
          offers[i] =
              edges[i] == NO_EDGE ? UNREACHED : RULE::offer(job, message, edges[i], cells[i]);
        }
        accept(heads, cells, offers, ceiling, rows);
        keep(rows);
      });
    });
  }

 public:
  __device__ Relaxation(const Relax& job, Shared& block)
      : job(job), block(block), queues(job, block.staging) {
    if (threadIdx.x == 0) block.nearest = 0;
  }

  // Queues every cell whose key lies from `floor` up to `ceiling`.
  __device__ void gather(u64 floor, u64 ceiling, Tally& tally) {
    constexpr int BATCH = 4;
    Queue next = queues.start(tally);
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
    queues.finish(next);
    if (threadIdx.x == 0) atomicMax(&tally.nearest, atomicExch(&block.nearest, 0));
  }

  __device__ void wide(unsigned entries, u64 ceiling, Tally& tally) {
    Queue next = queues.start(tally);
    advance<2>(entries, ceiling, [&](auto& rows) { next.append(rows); });
    queues.finish(next);
  }

  // Expands the grid's queue, and then each block its own for some more steps.
  __device__ void narrow(unsigned entries, u64 ceiling, Tally& tally) {
    Queue next = queues.start(tally);
    advance<1>(entries, ceiling, [&](auto& rows) { next.keep_in_block(*rows); });
    while (next.local.step + 1 < job.narrow_steps) {
      unsigned count = next.local.close();
      if (count == 0 || count > next.local.capacity / 2) break;
      next.local.take_step(count, [&](Entry entry, Offset edge) {
        Sender from = sender(entry, ceiling);
        int head[1] = {job.graph.indices[edge]};
        unsigned cell[1] = {from.first_cell + *head};
        // Made even for an outdated entry, so that no load waits for the key.
        u64 offer[1] = {RULE::offer(job, from.message, edge, *cell)};
        if (!from.is_current) *offer = UNREACHED;
        Entry row[1];
        accept(head, cell, offer, ceiling, row);
        next.keep_in_block(*row);
      });
    }
    if (threadIdx.x == 0 && next.local.step) atomicMax(&tally.extra_steps, next.local.step);
    queues.finish(next);
  }
};

extern "C" __global__ void __launch_bounds__(LARGE_BLOCK, 1)
    relax(const __grid_constant__ Relax job) {
  __shared__ Shared shared;
  Phases<Tally> phases(job.tallies);
  Relaxation relaxation(job, shared);
  Window window = job.level ? *job.window : Window{0, job.first_width};
  if (job.sets_keys && !job.level) job.set_first_keys();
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
                  queued.edges <= grid_size() * job.narrow_steps && job.narrow_steps > 1;
      if (thin) {
        relaxation.narrow(queued.entries, ceiling, phases.tally());
      } else {
        relaxation.wide(queued.entries, ceiling, phases.tally());
      }
      queued = phases.finish();
      level += 1 + queued.extra_steps;
      modes |= (thin ? NARROW : PUSH) | (queued.entries > job.queue_length ? SPILL : 0);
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
}  // namespace sssp
