// Spreads rows of bits to their fixed point, level by level, in one cooperative launch.
//
// A lane is a source, as in Then et al.'s multi-source BFS, or a dataflow fact. A dense level
// pulls whole columns and skips the rows that already hold every live lane. A sparse level pushes
// single words from a worklist. The frontier's table is always complete, so a worklist that
// overflows loses nothing: the next level pulls.
#include "lanes.cuh"

// Lists the frontier's cells and clears the other table, as a push expects. On a first launch it
// also makes the frontier, from `start`.
__device__ void collect(const Lanes& lanes, int level, const unsigned* start, Arrivals& arrivals) {
  for_my_column(lanes.columns(), [&](int column, unsigned node, unsigned stride) {
    int word = column * VECTOR;
    for (; node < lanes.outgoing.nodes; node += stride) {
      i64 cell = lanes.at(node, word);
      Bits bits = column_at(start ? start : lanes.frontier(level), cell);
      column_at(lanes.frontier(level + 1), cell) = {};
      Offset exits = bits.any() ? lanes.exits(node) : 0;
      if (start) {
        column_at(lanes.seen, cell) = bits;
        bits = arrivals.settle(node, word, bits, exits);
        column_at(lanes.frontier(level), cell) = bits;
      } else {
        arrivals.add_edges(bits, exits);
      }
      for (int i = 0; i < VECTOR; ++i) {
        if (bits.words[i]) arrivals.enqueue({int(node), word + i});
      }
    }
  });
}

// Carries each thread's piece along its edges. The whole warp calls it.
__device__ void carry(const Lanes& lanes, Piece piece, Arrivals& arrivals) {
  expand<1>(lanes.outgoing, piece.edges, [&](auto& heads, auto& owners, auto&) {
    int word = from_thread(piece.word, owners[0]);
    unsigned bits = from_thread(piece.bits, owners[0]);
    if (heads[0] != NO_NODE && bits & ~lanes.seen[lanes.at(heads[0], word)]) {
      arrivals.offer(heads[0], word, bits);
    }
  });
}

// Shares `count` items among `warps` in runs of up to 32: shorter when there are few, so all work.
template <class Fetch>
__device__ void carry_all(const Lanes& lanes, unsigned count, unsigned warp, unsigned warps,
                          Arrivals& arrivals, Fetch fetch) {
  unsigned run = min(WARP, (count + warps - 1) / warps);
  for (unsigned first = warp * run; first < count; first += warps * run) {
    unsigned item = first + warp_rank();
    carry(lanes, warp_rank() < run && item < count ? fetch(item) : Piece{}, arrivals);
  }
}

// Takes a cell out of the frontier. A hub's edges are put off, as pieces for the whole grid.
__device__ Piece take(const Lanes& lanes, int level, Cell cell, Tally& tally) {
  unsigned& word = lanes.frontier(level)[lanes.at(cell.node, cell.word)];
  Piece whole{lanes.outgoing.row(cell.node), cell.word, word};
  word = 0;
  int pieces = whole.edges.pieces(lanes.piece_shift);
  if (pieces <= 1) return whole;
  unsigned slot = atomicAdd(&tally.pieces, pieces);
  for (int i = 0; i < pieces; ++i) {
    lanes.pieces[slot + i] = {whole.edges.piece(i, lanes.piece_shift), whole.word, whole.bits};
  }
  return {};
}

// Each list is shared by warps of different blocks, which evens the lists out level by level.
__device__ void push_cells(const Lanes& lanes, int level, Tally& tally, Arrivals& arrivals) {
  unsigned warp = threadIdx.x / WARP;
  int from = (blockIdx.x + 5 * warp) % gridDim.x;
  const Cell* cells = lanes.list(level, from);
  carry_all(lanes, lanes.list_size(level, from), warp, BLOCK / WARP, arrivals,
            [&](unsigned i) { return take(lanes, level, cells[i], tally); });
}

// The bits of `wanted` that a range of in-edges brings from the frontier.
__device__ Bits pull(const Lanes& lanes, int level, Range range, int word, Bits wanted) {
  const unsigned* frontier = lanes.frontier(level) + word;
  auto load = [&](int node) { return column_at(frontier, lanes.at(node, 0)); };
  auto enough = [&](Bits bits) { return !wanted.without(bits).any(); };
  return wanted.without(wanted.without(gather<2>(lanes.incoming, range, load, enough)));
}

__device__ void pull_rows(const Lanes& lanes, int level, const unsigned* live, Arrivals& arrivals) {
  for_my_column(lanes.columns(), [&](int column, unsigned node, unsigned stride) {
    int word = column * VECTOR;
    Bits still_live{};
    for (; node < lanes.outgoing.nodes; node += stride) {
      i64 cell = lanes.at(node, word);
      Bits seen = column_at(lanes.seen, cell);
      Range row = lanes.incoming.row(node);
      Offset exits = lanes.exits(node);
      Bits wanted = column_at(live, word % LIVE_WORDS).without(seen);
      Bits fresh = pull(lanes, level, row.first(lanes.tails.length), word, wanted);
      if (wanted.without(fresh).any()) arrivals.pulled += row.size();
      if (fresh.any()) column_at(lanes.seen, cell) = seen | fresh;
      Bits onward = arrivals.settle(node, word, fresh, exits);
      column_at(lanes.frontier(level + 1), cell) = onward;
      still_live = still_live | onward;
    }
    arrivals.add_live(word, still_live);
  });
}

// Leaves what the rest of each long row brings in the next frontier, for settle_tails to take in.
__device__ void pull_tails(const Lanes& lanes, int level, const unsigned* live) {
  unsigned* next = lanes.frontier(level + 1);
  for_my_column(lanes.columns(), [&](int column, unsigned tail, unsigned stride) {
    int word = column * VECTOR;
    for (; tail < lanes.tails.count; tail += stride) {
      i64 cell = lanes.at(lanes.tails.nodes[tail], word);
      // Other pieces may be adding to `next`. Missing their bits only costs an early stop.
      Bits known = column_at(lanes.seen, cell) | column_at(next, cell);
      Bits wanted = column_at(live, word % LIVE_WORDS).without(known);
      pull(lanes, level, lanes.tails.piece(lanes.incoming, tail), word, wanted).add_to(next + cell);
    }
  });
}

// The first tail of each long row acts for the row.
__device__ void settle_tails(const Lanes& lanes, int level, Arrivals& arrivals) {
  for_my_column(lanes.columns(), [&](int column, unsigned tail, unsigned stride) {
    int word = column * VECTOR;
    Bits still_live{};
    for (; tail < lanes.tails.count; tail += stride) {
      int node = lanes.tails.nodes[tail];
      if (tail == 0 || lanes.tails.nodes[tail - 1] != node) {
        Bits& seen = column_at(lanes.seen, lanes.at(node, word));
        Bits& next = column_at(lanes.frontier(level + 1), lanes.at(node, word));
        Bits brought = next;
        Bits fresh = brought.without(seen);
        Bits onward = arrivals.settle(node, word, fresh, lanes.exits(node));
        seen = seen | fresh;
        next = brought.without(fresh) | onward;
        still_live = still_live | onward;
      }
    }
    arrivals.add_live(word, still_live);
  });
}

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
      push_cells(lanes, level, tally, arrivals);
      arrivals.flush();
      phases.finish();
      if (unsigned pieces = tally.pieces) {
        arrivals.resume();
        carry_all(lanes, pieces, grid_warp(), grid_warps(), arrivals,
                  [&](unsigned i) { return lanes.pieces[i]; });
        arrivals.flush();
        phases.wait();
        modes |= HUBS;
      }
      modes |= PUSH;
      ++level;
    } else {
      Arrivals arrivals(lanes, block, tally, level + 1);
      pull_rows(lanes, level, live, arrivals);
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
