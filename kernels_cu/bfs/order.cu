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

// A block's totals. Each word says which level it is from, so reading them needs no barrier.
struct alignas(16) Post {
  volatile u64 words[2];

  __device__ void write(Totals totals, int level) {
    u64 stamp = u64(level + 1u) << 32;
    words[0] = stamp | unsigned(totals.hubs > 0) << 31 | totals.nodes;
    words[1] = stamp | totals.pieces;
  }

  __device__ Totals await(int level) const {
    u64 first, second;
    do {
      first = words[0];
      second = words[1];
    } while (min(first, second) >> 32 <= level);
    return {unsigned(first) << 1 >> 1, unsigned(second), unsigned(first) >> 31};
  }
};

// The frontier is the pieces from `begin` up to `end`.
struct Progress {
  unsigned nodes;
  unsigned begin;
  unsigned end;
  int level;
  bool is_claimed;  // Whether its edges have made their claims.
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
        if (mine > held[i]) continue;
        atomicMin(claims + heads[i], mine);
        hopeful |= 1u << owners[i];
      }
    });
    bool lost = !(warp_or(hopeful) >> warp_rank() & 1);
    if (lost && edges_of_piece.size()) pieces[piece].edges = {};
  }
};

// Calls `visit(part, piece)` over the warp's run of the frontier. The runs are in the warps' order.
// A thin frontier takes few warps of each block, as many would wait for each other's instructions.
template <class Visit>
__device__ void for_my_pieces(const SearchOrder& job, Progress at, unsigned blocks, Visit visit) {
  constexpr unsigned WARPS = LARGE_BLOCK / WARP;
  unsigned of_block = (at.end - at.begin + blocks - 1) / blocks;
  unsigned each = max((of_block + WARPS - 1) / WARPS, job.shortest_run);
  unsigned block_begin = at.begin + blockIdx.x * of_block;
  unsigned begin = block_begin + threadIdx.x / WARP * each;
  unsigned end = min(min(begin + each, block_begin + of_block), at.end);
  for (unsigned first = begin; first < end; first += WARP) {
    unsigned piece = first + warp_rank();
    visit(piece < end ? job.pieces[piece] : RowPart{}, piece);
  }
}

// An edge's head, or NO_NODE if the edge lost.
struct Winner {
  int head = NO_NODE;
  int tail = NO_NODE;
  Range row{};
};

// Calls `visit(winner)` for the run's edges in order.
template <class Visit>
__device__ void for_my_winners(const SearchOrder& job, Progress at, unsigned blocks, Visit visit) {
  for_my_pieces(job, at, blocks, [&](RowPart part, unsigned piece) {
    expand<1>(job.graph, part.edges, [&](auto& heads, auto& owners, auto& edges) {
      u64 mine = job.number(part.edges, piece, *owners, *edges);
      int tail = from_thread(part.node, *owners);
      bool exists = *heads != NO_NODE;
      // Where rows are short, most heads win, so the row does not wait for the claim.
      Range row = exists && job.shortest_run > 1 ? job.graph.row(*heads) : Range{};
      if (!exists || __ldcg(job.claims + *heads) != mine) {
        *heads = NO_NODE;
        row = {};
      } else if (job.shortest_run == 1) {
        row = job.graph.row(*heads);
      }
      visit(Winner{*heads, tail, row});
    });
  });
}

// One level's winners, as a warp sees them.
class Winners {
  const SearchOrder& job;
  Progress at;
  unsigned blocks;
  Totals before{};  // Those of the warps before this one.
  Winner last;
  int rounds = 0;

  __device__ void place(Winner winner, bool claiming) {
    unsigned winners = __ballot_sync(WHOLE_WARP, winner.head != NO_NODE);
    if (!winners) return;
    int pieces = winner.row.pieces(job.piece_shift);
    Shares shares(pieces);
    Totals mine =
        before + Totals{unsigned(voters_before(winners)), unsigned(shares.through - pieces)};
    if (claiming) job.claim(winner.row, mine.pieces);
    if (winner.head != NO_NODE) job.place(winner.head, winner.tail, winner.row, mine);
    before = before + Totals{unsigned(__popc(winners)), unsigned(shares.total)};
  }

 public:
  // Counts them, and publishes the block's.
  __device__ Winners(const SearchOrder& job, Progress at, unsigned blocks)
      : job(job), at(at), blocks(blocks) {
    __shared__ Totals by_warp[LARGE_BLOCK / WARP];
    Totals mine{};
    for_my_winners(job, at, blocks, [&](Winner winner) {
      unsigned pieces = winner.row.pieces(job.piece_shift);
      mine = mine + Totals{winner.head != NO_NODE, pieces, pieces > 1};
      if (pieces && job.shortest_run > 1) prefetch(job.graph.indices + winner.row.begin);
      last = winner;
      ++rounds;
    });
    if (rounds) mine = mine.over_warp();
    int warp = threadIdx.x / WARP;
    if (warp_rank() == 0) by_warp[warp] = mine;
    __syncthreads();
    bool is_last = warp == LARGE_BLOCK / WARP - 1;
    if (!rounds && !is_last) return;
    before = (warp_rank() < warp ? by_warp[warp_rank()] : Totals{}).over_warp();
    if (is_last && warp_rank() == 0) job.posts[blockIdx.x].write(before + mine, at.level);
  }

  // Waits for all blocks to have counted, and returns the grid's.
  __device__ Totals add_up_blocks() {
    __shared__ Totals sums[2][LARGE_BLOCK / WARP];  // Of the blocks before this one, and of all.
    int warp = threadIdx.x / WARP;
    if (warp * WARP < blocks) {
      Totals block = threadIdx.x < blocks ? job.posts[threadIdx.x].await(at.level) : Totals{};
      Totals earlier = (threadIdx.x < blockIdx.x ? block : Totals{}).over_warp();
      block = block.over_warp();
      if (warp_rank() == 0) sums[0][warp] = earlier, sums[1][warp] = block;
    }
    __syncthreads();
    Totals all{};
    before = before + Totals{at.nodes, at.end};
#pragma unroll 1
    for (int i = 0; i * WARP < blocks; ++i) {
      before = before + sums[0][i];
      all = all + sums[1][i];
    }
    return all;
  }

  // On a thin level without hubs, the warp that places a node also claims for it, saving a barrier.
  __device__ void place_all(bool claiming) {
    if (rounds == 1) place(last, claiming);
    if (rounds > 1)
      for_my_winners(job, at, blocks, [&](Winner winner) { place(winner, claiming); });
  }
};

// Fewer blocks meet sooner, so a thin frontier is left to a few.
__device__ unsigned blocks_for(const SearchOrder& job, Progress at) {
  bool is_thin = at.is_claimed && at.end - at.begin <= job.few_blocks * (LARGE_BLOCK / 4);
  return is_thin ? job.few_blocks : gridDim.x;
}

extern "C" __global__ void __launch_bounds__(LARGE_BLOCK, 1)
    search_order(const __grid_constant__ SearchOrder job) {
  if (job.level == 0 && grid_rank() == 0) {
    Range row = job.graph.row(job.source);
    job.claims[job.source] = 0;
    job.place(job.source, NO_NODE, row, Totals{});
    *job.progress = {1, 0, unsigned(row.pieces(job.piece_shift))};
  }
  unsigned modes = 0;
  Progress at{};
  auto goes_on = [&] { return at.begin < at.end && at.level < job.stop; };
  for (grid_barrier(); at = *job.progress, goes_on(); grid_barrier()) {
    grid_barrier();  // Every thread has read the progress.
    unsigned blocks = blocks_for(job, at);
    while (blockIdx.x < blocks && goes_on() && blocks_for(job, at) == blocks) {
      if (!at.is_claimed) {
        for_my_pieces(job, at, blocks,
                      [&](RowPart part, unsigned piece) { job.claim_or_drop(part.edges, piece); });
        team_barrier(job.arrivals, blocks);
      }
      Winners winners(job, at, blocks);
      Totals found = winners.add_up_blocks();
      bool claiming = found.hubs == 0 && found.pieces <= grid_size() / 4;
      winners.place_all(claiming);
      team_barrier(job.arrivals, blocks);
      at = {at.nodes + found.nodes, at.end, at.end + found.pieces, at.level + 1, claiming};
      modes |= found.hubs ? HUBS : PUSH;
    }
    if (grid_rank() == 0) *job.progress = at;
  }
  if (grid_rank() == 0) *job.report = {at.level, at.begin == at.end, modes};
}
}  // namespace bfs
