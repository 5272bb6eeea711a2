// Rounds the sums of common/fixed_point.cuh to doubles.
#include "common/fixed_point.cuh"

namespace network {
struct Rounding {
  FIELDS(RoundingArgs);
};

extern "C" __global__ void round_sums(const Rounding job) {
  if (grid_rank() >= job.count) return;
  const u64* words = job.sums.words + 2 * grid_rank();
  double scaled = words[0] + ldexp(double(words[1]), -job.sums.low_scale);
  job.out[grid_rank()] = ldexp(scaled, -job.sums.high_scale);
}
}  // namespace network
