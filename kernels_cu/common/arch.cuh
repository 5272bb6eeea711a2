// Everything that depends on the card. PORTABLE takes the oldest cards' paths on any of them.
#pragma once

constexpr int WARP = 32;
constexpr int BLOCK = 256;
constexpr int LARGE_BLOCK = 1024;  // Of a kernel that keeps its level loop on the card.
constexpr unsigned WHOLE_WARP = 0xffffffffu;

// The most threads that a multiprocessor holds at once.
#if __CUDA_ARCH__ == 750 || PORTABLE
constexpr int RESIDENT_THREADS = 1024;
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
constexpr int RESIDENT_THREADS = 2048;
#else
constexpr int RESIDENT_THREADS = 1536;
#endif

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
