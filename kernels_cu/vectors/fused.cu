// Stages of a solver's step, as _engines/vectors/fusing.py writes them. Each is a pass over the
// vectors' entries, which may add to some sums, and then a finish of scalar statements.
//
// A thread keeps its entries throughout. Each block has its own copy of the scalars, adds up the
// sums of all blocks in their order, and runs the finish. So all agree, and so does every run.
#include "common/grid_barrier.cuh"
#include "products/stencil.cuh"
#include "vectors/numbers.cuh"

namespace vectors {
constexpr int MOST_SCALARS = 256;
constexpr int MOST_POSTED = 16;  // Words, from a block.

using products::Stencil;

struct Fused {
  FIELDS(FusedArgs);

  __device__ double multiplied(const double* operand, i64 row) const {
    auto add = [](double sum, double a, double b) { return sum + a * b; };
    return stencil.fold<double>(row, operand, 1, add);
  }
};

// Where the blocks meet. Half of a posted word says which meeting it is from, so waiting for sums
// takes no counter and no fence.
struct Meeting {
  const Fused& job;
  unsigned number;

  // Each block then sees what the others wrote.
  __device__ void wait() const { team_barrier(job.meetings + 1, gridDim.x); }

  // Gives the first thread the grid's sums.
  template <int N>
  __device__ void add_up(Value (&sums)[N]) {
    constexpr int WORDS = sizeof(sums) / sizeof(unsigned);
    __shared__ Value by_warp[N][LARGE_BLOCK / WARP];
    __shared__ Value by_blocks[N][LARGE_BLOCK / WARP];
    int warp = threadIdx.x / WARP;
    // A block can be only one meeting ahead of another, so two sets of boxes suffice.
    volatile u64* boxes = job.boxes + ++number % 2 * MOST_POSTED * gridDim.x;
    unsigned halves[WORDS];
    for (int k = 0; k < N; ++k) sums[k] = warp_total(sums[k]);
    for (int k = 0; k < N && warp_rank() == 0; ++k) by_warp[k][warp] = sums[k];
    __syncthreads();
    if (warp == 0) {
      for (int k = 0; k < N; ++k) sums[k] = warp_total(by_warp[k][warp_rank()]);
      memcpy(halves, sums, sizeof(halves));
      for (int w = 0; w < WORDS && warp_rank() == 0; ++w) {
        boxes[blockIdx.x * WORDS + w] = u64(number) << 32 | halves[w];
      }
      __syncwarp();
    }
    if (warp * WARP < gridDim.x) {
      for (unsigned& half : halves) half = 0;
      for (bool waits = threadIdx.x < gridDim.x; waits;) {
        waits = false;
        for (int w = 0; w < WORDS; ++w) {
          u64 word = boxes[threadIdx.x * WORDS + w];
          halves[w] = word;
          waits |= word >> 32 != number;
        }
      }
      memcpy(sums, halves, sizeof(halves));
      for (int k = 0; k < N; ++k) sums[k] = warp_total(sums[k]);
      for (int k = 0; k < N && warp_rank() == 0; ++k) by_blocks[k][warp] = sums[k];
    }
    __syncthreads();
#pragma unroll 1
    for (int other = 1; threadIdx.x == 0 && other * WARP < gridDim.x; ++other) {
      for (int k = 0; k < N; ++k) sums[k] = sums[k] + by_blocks[k][other];
    }
  }
};

// Returns whether the step goes on.
template <int SUMS, bool FINISHES, bool FENCED, class Pass, class Finish>
__device__ bool stage(i64 length, Meeting& meeting, const double& stop_code, Pass pass,
                      Finish finish) {
  Value sums[SUMS ? SUMS : 1] = {};
  for (i64 i = grid_rank(); i < length; i += grid_size()) pass(i, sums);
  if (FENCED) meeting.wait();
  if (!FINISHES) return true;
  meeting.add_up(sums);
  if (threadIdx.x == 0) finish(sums);
  __syncthreads();
  return stop_code == 0;
}

extern "C" __global__ void __launch_bounds__(LARGE_BLOCK) fused(const __grid_constant__ Fused job) {
  __shared__ Complex scalars[MOST_SCALARS];
  unsigned first_number = *job.meetings;
  Meeting meeting{job, first_number};
  if (threadIdx.x < MOST_SCALARS) scalars[threadIdx.x] = job.scalars[threadIdx.x];
  __syncthreads();
  double& stop_code = scalars[0].re;
  [[maybe_unused]] auto real = [&](int slot) -> double& { return scalars[slot].re; };
  [[maybe_unused]] auto complex = [&](int slot) -> Complex& { return scalars[slot]; };
  bool goes_on = stop_code == 0;
  for (int turn = 0; goes_on && turn < job.times; ++turn) goes_on = STAGES;

  // Only after a meeting can a scalar have changed, and every block is sure to have read them.
  if (blockIdx.x > 0 || meeting.number == first_number) return;
  if (threadIdx.x < MOST_SCALARS) job.scalars[threadIdx.x] = scalars[threadIdx.x];
  if (threadIdx.x == 0) *job.meetings = meeting.number;
}
}  // namespace vectors
