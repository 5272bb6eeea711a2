// What all kernels share: a thread's place in the grid, work across a warp, and small helpers.
#pragma once
#include "common/arch.cuh"

using i64 = long long;
using u64 = unsigned long long;

__device__ inline int warp_rank() {
  return threadIdx.x % WARP;
}
__device__ inline i64 grid_rank() {
  return i64(blockIdx.x) * blockDim.x + threadIdx.x;
}
__device__ inline i64 grid_size() {
  return i64(gridDim.x) * blockDim.x;
}
__device__ inline int grid_warps() {
  return gridDim.x * (blockDim.x / WARP);
}

// Consecutive numbers fall in different blocks, so that a little work still uses the whole card.
__device__ inline int grid_warp() {
  return threadIdx.x / WARP * gridDim.x + blockIdx.x;
}

template <class T>
__device__ T from_thread(T value, int rank) {
  int words[sizeof(T) / sizeof(int)];
  memcpy(words, &value, sizeof(T));
  for (int& word : words) word = __shfl_sync(WHOLE_WARP, word, rank);
  memcpy(&value, words, sizeof(T));
  return value;
}

// In the same order on every run.
template <class T>
__device__ T warp_sum(T value) {
  for (int distance = WARP / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(WHOLE_WARP, value, distance);
  }
  return value;
}

// Of this thread's value and those before it.
template <class T>
__device__ T warp_prefix_sum(T value) {
  for (int distance = 1; distance < WARP; distance *= 2) {
    T earlier = __shfl_up_sync(WHOLE_WARP, value, distance);
    if (warp_rank() >= distance) value += earlier;
  }
  return value;
}

template <class T>
__device__ T warp_max(T value) {
  for (int distance = WARP / 2; distance > 0; distance /= 2) {
    value = max(value, __shfl_xor_sync(WHOLE_WARP, value, distance));
  }
  return value;
}

__device__ inline unsigned warp_or(unsigned bits) {
  for (int distance = WARP / 2; distance > 0; distance /= 2) {
    bits |= __shfl_xor_sync(WHOLE_WARP, bits, distance);
  }
  return bits;
}

// How many of the threads before this one are in `voters`.
__device__ inline int voters_before(unsigned voters) {
  return __popc(voters & ((1u << warp_rank()) - 1));
}

__device__ inline void prefetch(const void* place) {
  asm volatile("prefetch.global.L1 [%0];" ::"l"(place));
}

// An atomic minimum for a place that many threads want. Either load, the first from the nearest
// cache, usually shows that the atomic would lose.
template <class T>
__device__ void lower(T* place, T value) {
  if (value < *place && value < __ldcg(place)) atomicMin(place, value);
}

// The warp's items laid end to end, where each thread owns `count` of them.
struct Shares {
  int through;  // The items of this thread and of all before it.
  int total;

  __device__ explicit Shares(int count)
      : through(warp_prefix_sum(count)), total(from_thread(through, WARP - 1)) {}

  // The thread that owns an item, by binary search. The whole warp must call it.
  __device__ int owner(int item) const {
    int rank = 0;
    for (int step = WARP / 2; step > 0; step /= 2) {
      if (from_thread(through, rank + step - 1) <= item) rank += step;
    }
    return rank;
  }
};

// By binary search, the first place for which a test holds that then holds up to `end`, or `end`.
template <class Place, class Test>
__device__ Place first_where(Place begin, Place end, Test holds) {
  while (begin < end) {
    Place middle = begin + (end - begin) / 2;
    if (holds(middle)) {
      end = middle;
    } else {
      begin = middle + 1;
    }
  }
  return begin;
}

// The position of the set bit that has `skip` set bits below it.
__device__ inline int nth_set_bit(unsigned bits, int skip) {
  int position = 0;
  for (int width = 16; width > 0; width /= 2) {
    if (__popc(bits & ((1u << (position + width)) - 1)) <= skip) position += width;
  }
  return position;
}

// Shares a table of rows out among the grid. Neighbouring threads take neighbouring columns, and
// each keeps its column: `work(column, first_row, row_stride)`.
template <class Work>
__device__ void for_my_column(int columns, Work work) {
  unsigned threads = grid_size();
  unsigned rows_at_once = max(threads / columns, 1u);
  // This loops only if a row is wider than the grid.
  for (unsigned slot = grid_rank(); slot < rows_at_once * columns; slot += threads) {
    work(int(slot % columns), slot / columns, rows_at_once);
  }
}
