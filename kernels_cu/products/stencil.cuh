// A matrix whose rows are shifted copies of a few, as a stencil with constant coefficients gives on
// a regular grid. A byte names each row's model, so a product reads little but the vectors.
#pragma once
#include "common/warp.cuh"

namespace products {
constexpr int MODELS = 256;

struct alignas(16) Model {
  i64 first_entry;
  int length;
  int row;
};

struct Stencil {
  FIELDS(StencilArgs);

  // Folds `add(sum, value, factor)` over a row, where x's entries are `stride` apart.
  template <class Sum, class Scalar, class Add>
  __device__ Sum fold(i64 row, const Scalar* x, i64 stride, Add add) const {
    constexpr int BATCH = 4;  // Entries whose loads are all issued before any is used.
    Model model = models[model_of[row]];
    const int* columns = indices + model.first_entry;
    const Scalar* entries = static_cast<const Scalar*>(values) + model.first_entry;
    int shift = row - model.row;
    Sum sum{};
#pragma unroll 1
    for (int first = 0; first < model.length; first += BATCH) {
      Scalar factors[BATCH];
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        if (first + i < model.length) factors[i] = x[(__ldg(columns + first + i) + shift) * stride];
      }
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        if (first + i < model.length) sum = add(sum, entries[first + i], factors[i]);
      }
    }
    return sum;
  }
};
}  // namespace products
