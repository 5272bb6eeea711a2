// Core numbers, by peeling off the nodes of the least degree until none is left.
//
// A degree never stays below the core that is being peeled, so each ends as its node's number. The
// order within one core does not matter, so a block may run ahead on a thin frontier.
#include "common/worklist.cuh"

namespace network {
struct Entry {
  Range edges;
};

struct Tally {
  Count edges;
  unsigned entries;
  unsigned extra_steps;
  unsigned next_core;  // Inverted, so that 0 stands for none.
};

// What is kept between launches.
struct Peeled {
  Tally queued;
  int core;
};

struct Cores {
  FIELDS(CoresArgs);
};

class Peeling {
  using Queue = Worklist<Entry, Tally>;

  const Cores& job;
  GridQueues<Entry, Tally, Cores> queues;

  // Takes an edge from each node, and gives the rows of those that this brings down to the core.
  template <int N>
  __device__ void lower(const int (&nodes)[N], int core, Entry (&rows)[N]) const {
    int before[N];
#pragma unroll
    for (int i = 0; i < N; ++i)
      before[i] = nodes[i] == NO_NODE ? 0 : __ldcg(job.degrees + nodes[i]);
    int lowered[N];
#pragma unroll
    for (int i = 0; i < N; ++i)
      lowered[i] = before[i] > core ? atomicAdd(job.degrees + nodes[i], -1) : 0;
#pragma unroll
    for (int i = 0; i < N; ++i) {
      if (before[i] > core && lowered[i] <= core) atomicAdd(job.degrees + nodes[i], 1);
      rows[i] = {lowered[i] == core + 1 ? job.graph.row(nodes[i]) : Range{}};
    }
  }

  // The whole warp calls `keep(rows)`.
  template <int BATCH, class Keep>
  __device__ void advance(unsigned entries, int core, Keep keep) const {
    queues.deal(entries, [&](Entry entry) {
      expand<BATCH>(job.graph, entry.edges, [&](auto& heads, auto&, auto&) {
        Entry rows[BATCH];
        lower(heads, core, rows);
        keep(rows);
      });
    });
  }

 public:
  __device__ Peeling(const Cores& job, Staging<Entry>& block) : job(job), queues(job, block) {}

  // Queues the nodes whose degree is the core's, and finds the least degree above it.
  __device__ void gather(int core, Tally& tally) {
    constexpr int BATCH = 4;
    Queue next = queues.start(tally);
    unsigned next_core = 0;
    for (i64 first = grid_warp() * BATCH * WARP; first < job.graph.nodes;
         first += BATCH * grid_size()) {
      Entry rows[BATCH];
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        i64 node = first + i * WARP + warp_rank();
        int degree = node < job.graph.nodes ? __ldcg(job.degrees + node) : 0;
        rows[i] = {degree == core ? job.graph.row(node) : Range{}};
        if (degree > core) next_core = max(next_core, ~unsigned(degree));
      }
      next.append(rows);
    }
    next_core = warp_max(next_core);
    if (warp_rank() == 0 && next_core > __ldcg(&tally.next_core))
      atomicMax(&tally.next_core, next_core);
    queues.finish(next);
  }

  __device__ void wide(unsigned entries, int core, Tally& tally) {
    Queue next = queues.start(tally);
    advance<4>(entries, core, [&](auto& rows) { next.append(rows); });
    queues.finish(next);
  }

  // Expands the grid's queue, and then each block its own for some more steps.
  __device__ void narrow(unsigned entries, int core, Tally& tally) {
    Queue next = queues.start(tally);
    advance<1>(entries, core, [&](auto& rows) { next.keep_in_block(*rows); });
    while (next.local.step + 1 < job.narrow_steps) {
      unsigned count = next.local.close();
      if (count == 0 || count > next.local.capacity / 2) break;
      next.local.take_step(count, [&](Entry, Offset edge) {
        Entry rows[1];
        lower({job.graph.indices[edge]}, core, rows);
        next.keep_in_block(*rows);
      });
    }
    if (threadIdx.x == 0 && next.local.step) atomicMax(&tally.extra_steps, next.local.step);
    queues.finish(next);
  }
};

extern "C" __global__ void __launch_bounds__(LARGE_BLOCK, 1)
    peel(const __grid_constant__ Cores job) {
  __shared__ Staging<Entry> block;
  Phases<Tally> phases(job.tallies);
  Peeling peeling(job, block);
  auto [queued, core] = job.level ? *job.peeled : Peeled{};
  phases.finish();

  int level = job.level;
  bool is_done = false;
  // A launch ends after an even number of turns, as the next one starts with the first queue.
  for (int turn = 0; !is_done && (level < job.stop || turn % 2); ++turn) {
    bool is_gathering = queued.entries == 0;
    if (is_gathering) {
      core = queued.next_core ? ~queued.next_core : core + 1;
      peeling.gather(core, phases.tally());
    } else if (queued.edges <= job.thin_degree * i64(queued.entries) && job.narrow_steps > 1 &&
               queued.entries <= gridDim.x * job.local_capacity / HEADROOM) {
      peeling.narrow(queued.entries, core, phases.tally());
    } else {
      peeling.wide(queued.entries, core, phases.tally());
    }
    queued = phases.finish();
    level += 1 + queued.extra_steps;
    is_done = is_gathering && !queued.entries && !queued.next_core;
  }
  if (grid_rank() == 0) {
    *job.peeled = {queued, core};
    *job.report = {level, is_done};
  }
}
}  // namespace network
