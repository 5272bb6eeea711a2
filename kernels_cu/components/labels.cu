// Numbers components in the order of their smallest members. Those are marked in a bitmap, and a
// prefix sum over its words, between the two kernels, ranks them.
#include "common/warp.cuh"

namespace components {
struct Labels {
  FIELDS(LabelsArgs);
};

extern "C" __global__ void mark_leaders(const Labels job) {
  i64 node = grid_rank();
  unsigned word = __ballot_sync(WHOLE_WARP, node < job.nodes && job.smallest[node] == node);
  if (node >= job.nodes || warp_rank() > 0) return;
  job.leaders[node / 32] = word;
  job.counts[node / 32] = __popc(word);
}

extern "C" __global__ void number_nodes(const Labels job) {
  if (grid_rank() >= job.nodes) return;
  int leader = job.smallest[grid_rank()];
  job.labels[grid_rank()] =
      job.counts[leader >> 5] - __popc(job.leaders[leader >> 5] >> (leader & 31));
}
}  // namespace components
