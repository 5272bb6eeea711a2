// Everything that depends on the card. PORTABLE takes the oldest cards' paths on any of them.
#pragma once

constexpr int WARP = 32;
constexpr unsigned WHOLE_WARP = 0xffffffffu;

__device__ inline unsigned warp_sum(unsigned value) {
#if __CUDA_ARCH__ >= 800 && !PORTABLE
  return __reduce_add_sync(WHOLE_WARP, value);
#else
  for (int distance = WARP / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(WHOLE_WARP, value, distance);
  }
  return value;
#endif
}
