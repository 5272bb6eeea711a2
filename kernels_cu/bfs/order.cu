// The order in which a search with one queue meets the nodes, and the node that it meets each from.
//
// The queue is a list of pieces of rows, so (piece, edge) numbers the edges as that search follows
// them. At each level the edges claim their heads with that number, and the least wins. The
// winners are counted, and then placed in order by a prefix sum.
#include "common/graph.cuh"
#include "common/phases.cuh"

namespace bfs {
struct Totals {
  unsigned nodes;
  unsigned pieces;
  unsigned hubs;  // Nodes of more than one piece.

  __device__ Totals operator+(Totals other) const {
    return {nodes + other.nodes, pieces + other.pieces, hubs + other.hubs};
  }
  __device__ Totals over_warp() const {
    return {warp_sum(nodes), warp_sum(pieces), warp_sum(hubs)};
  }
};

// The frontier is the pieces from `begin` up to `end`.
struct Progress {
  unsigned nodes;
  unsigned begin;
  unsigned end;
};

struct SearchOrder {
  FIELDS(SearchOrderArgs);

  // The number of an edge that `expand` gave out, from its owner's piece. It lies above the
  // source's claim, 0, and above those of all earlier levels.
  __device__ static u64 number(Range my_edges, unsigned my_piece, int owner, Offset edge) {
    unsigned within = unsigned(edge) - from_thread(unsigned(my_edges.begin), owner);
    return u64(from_thread(my_piece, owner) + 1) << 32 | within;
  }

  __device__ void place(int node, int parent, Range row, Totals before) const {
    order[before.nodes] = node;
    parents[node] = parent;
    for (int i = 0; i < row.pieces(piece_shift); ++i) {
      pieces[before.pieces + i] = {row.piece(i, piece_shift), node};
    }
  }

  // The whole warp calls it, each thread with a piece's edges and its place in the list.
  __device__ void claim(Range edges_of_piece, unsigned piece) const {
    expand<1>(graph, edges_of_piece, [&](auto& heads, auto& owners, auto& edges) {
      u64 mine = number(edges_of_piece, piece, *owners, *edges);
      if (*heads != NO_NODE) atomicMin(claims + *heads, mine);
    });
  }

  // The same on a wide level, where most pieces lose every claim at sight. Those are emptied, which
  // spares the two passes that follow.
  __device__ void claim_or_drop(Range edges_of_piece, unsigned piece) const {
    constexpr int BATCH = 4;
    unsigned hopeful = 0;
    expand<BATCH>(graph, edges_of_piece, [&](auto& heads, auto& owners, auto& edges) {
      u64 held[BATCH];
#pragma unroll
      for (int i = 0; i < BATCH; ++i) held[i] = heads[i] == NO_NODE ? 0 : __ldcg(claims + heads[i]);
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        u64 mine = number(edges_of_piece, piece, owners[i], edges[i]);
        if (mine > held[i]) continue;  // A relaunch may find its claims already made.
        atomicMin(claims + heads[i], mine);
        hopeful |= 1u << owners[i];
      }
    });
    bool lost = !(warp_or(hopeful) >> warp_rank() & 1);
    if (lost && edges_of_piece.size()) pieces[piece].edges = {};
  }
};

// Calls `visit(part, piece)` over the warp's run of the frontier. The runs are in the warps' order.
template <class Visit>
__device__ void for_my_pieces(const SearchOrder& job, Progress at, Visit visit) {
  unsigned each = (at.end - at.begin + grid_warps() - 1) / grid_warps();
  unsigned begin = at.begin + unsigned(grid_rank() / WARP) * each;
  unsigned end = min(begin + each, at.end);
  for (unsigned first = begin; first < end; first += WARP) {
    unsigned piece = first + warp_rank();
    visit(piece < end ? job.pieces[piece] : RowPart{}, piece);
  }
}

// Calls `visit(head, tail, row)` for the run's edges in order; `head` is NO_NODE if the edge lost.
template <class Visit>
__device__ void for_my_winners(const SearchOrder& job, Progress at, Visit visit) {
  for_my_pieces(job, at, [&](RowPart part, unsigned piece) {
    expand<1>(job.graph, part.edges, [&](auto& heads, auto& owners, auto& edges) {
      u64 mine = job.number(part.edges, piece, *owners, *edges);
      bool won = *heads != NO_NODE && __ldcg(job.claims + *heads) == mine;
      visit(won ? *heads : NO_NODE, from_thread(part.node, *owners),
            won ? job.graph.row(*heads) : Range{});
    });
  });
}

// Publishes the block's winners, and returns those of its warps before this one.
__device__ Totals count_winners(const SearchOrder& job, Progress at) {
  __shared__ Totals by_warp[LARGE_BLOCK / WARP];
  Totals mine{};
  for_my_winners(job, at, [&](int head, int, Range row) {
    unsigned pieces = row.pieces(job.piece_shift);
    mine = mine + Totals{head != NO_NODE, pieces, pieces > 1};
  });
  mine = mine.over_warp();
  int warp = threadIdx.x / WARP;
  if (warp_rank() == 0) by_warp[warp] = mine;
  __syncthreads();
  Totals before = (warp_rank() < warp ? by_warp[warp_rank()] : Totals{}).over_warp();
  if (threadIdx.x == LARGE_BLOCK - 1) job.block_totals[blockIdx.x] = before + mine;
  return before;
}

__device__ Totals sum_blocks(const SearchOrder& job, unsigned blocks) {
  Totals sum{};
  for (unsigned i = warp_rank(); i < blocks; i += WARP) sum = sum + job.block_totals[i];
  return sum.over_warp();
}

// On a thin level without hubs, the warp that places a node also claims for it, saving a barrier.
__device__ void place_winners(const SearchOrder& job, Progress at, Totals before, bool claiming) {
  for_my_winners(job, at, [&](int head, int tail, Range row) {
    unsigned winners = __ballot_sync(WHOLE_WARP, head != NO_NODE);
    if (!winners) return;
    int pieces = row.pieces(job.piece_shift);
    Shares shares(pieces);
    Totals mine =
        before + Totals{unsigned(voters_before(winners)), unsigned(shares.through - pieces)};
    if (head != NO_NODE) job.place(head, tail, row, mine);
    if (claiming) job.claim(row, mine.pieces);
    before = before + Totals{unsigned(__popc(winners)), unsigned(shares.total)};
  });
}

extern "C" __global__ void __launch_bounds__(LARGE_BLOCK, 1)
    search_order(const __grid_constant__ SearchOrder job) {
  int level = job.level;
  if (level == 0 && grid_rank() == 0) {
    Range row = job.graph.row(job.source);
    job.claims[job.source] = 0;
    job.place(job.source, NO_NODE, row, Totals{});
    *job.progress = {1, 0, unsigned(row.pieces(job.piece_shift))};
  }
  grid_barrier();
  Progress at = *job.progress;
  bool claimed = false;
  unsigned modes = 0;
  for (; at.begin < at.end && level < job.stop; ++level) {
    if (!claimed) {
      for_my_pieces(job, at,
                    [&](RowPart part, unsigned piece) { job.claim_or_drop(part.edges, piece); });
      grid_barrier();
    }
    Totals before = count_winners(job, at) + Totals{at.nodes, at.end};
    grid_barrier();
    Totals found = sum_blocks(job, gridDim.x);
    claimed = found.hubs == 0 && found.pieces <= grid_size() / 4;
    place_winners(job, at, before + sum_blocks(job, blockIdx.x), claimed);
    grid_barrier();
    at = {at.nodes + found.nodes, at.end, at.end + found.pieces};
    modes |= found.hubs ? HUBS : PUSH;
  }
  grid_barrier();  // Every thread has read `progress`, even if there was no level to run.
  if (grid_rank() == 0) {
    *job.progress = at;
    *job.report = {level, at.begin == at.end, modes};
  }
}
}  // namespace bfs
