// Sums in two words of fixed point, so that the order of the additions does not matter.
#pragma once
#include "common/warp.cuh"

struct Fixed {
  u64 high;
  u64 low;

  __device__ void add_to(u64* words) const {
    if (high) atomicAdd(words, high);
    if (low) atomicAdd(words + 1, low);
  }
};

struct FixedSums {
  FIELDS(FixedSumsArgs);

  __device__ Fixed fixed(double amount) const {
    double scaled = ldexp(amount, high_scale);
    return {u64(scaled), u64(ldexp(scaled - floor(scaled), low_scale))};
  }
  __device__ void add(i64 place, Fixed amount) const { amount.add_to(words + 2 * place); }
  __device__ void add(i64 place, double amount) const {
    if (amount > 0) add(place, fixed(amount));
  }
};
