// Notes what a round of matching calls has connected.
#include "common/warp.cuh"

namespace relations {
struct Round {
  FIELDS(RoundArgs);
};

extern "C" __global__ void note_round(const Round job) {
  i64 pair = grid_rank();
  if (pair >= job.pairs) return;
  if (job.joined[pair]) {
    unsigned* known = job.known + job.hops[pair];
    if (!*known) *job.is_news = *known = 1;
  } else {
    ++job.rounds[pair];
  }
}
}  // namespace relations
