// Picks items out in their order, with a warp to each run. One launch counts, and a second places.
#pragma once
#include "common/warp.cuh"

constexpr int SIEVE_RUN = 256;

// `job` derives from a SieveArgs. Calls `place(item, rank)` for each item that it is to `keep`.
template <class Job, class Keep, class Place>
__device__ void sift(const Job& job, Keep keep, Place place) {
  i64 run = grid_rank() / WARP;
  if (run * SIEVE_RUN >= job.items) return;
  i64 rank = job.is_placing ? job.ranks[run] : 0;
#pragma unroll 1
  for (int step = 0; step < SIEVE_RUN; step += WARP) {
    i64 item = run * SIEVE_RUN + step + warp_rank();
    bool is_kept = item < job.items && keep(item);
    unsigned kept = __ballot_sync(WHOLE_WARP, is_kept);
    if (is_kept && job.is_placing) place(item, rank + voters_before(kept));
    rank += __popc(kept);
  }
  if (!job.is_placing && warp_rank() == 0) job.ranks[run + 1] = rank;
}
