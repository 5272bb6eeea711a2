// Finds the models of stencil.cuh, and multiplies by them.
#include "common/graph.cuh"
#include "products/scalar.cuh"
#include "products/stencil.cuh"

namespace products {
struct Bytes {
  unsigned words[sizeof(Scalar) / 4];
};

struct ModelSearch {
  FIELDS(ModelSearchArgs);

  // An entry's diagonal, and then the words of its value.
  __device__ unsigned word(int row, Offset entry, int place) const {
    if (place == 0) return graph.indices[entry] - row;
    return static_cast<const Bytes*>(stencil.values)[entry].words[place - 1];
  }
};

// A row takes an empty slot of a hash table, or that of an equal row. Which of these becomes the
// model varies between runs, but no sum depends on that.
extern "C" __global__ void __launch_bounds__(BLOCK) find_models(const ModelSearch job) {
  constexpr int WORDS = 1 + sizeof(Scalar) / 4;
  int* last = job.table + MODELS;  // The models so far, less one.
  if (grid_rank() >= job.graph.nodes || *last >= job.most) return;
  int row = grid_rank();
  Range own = job.graph.row(row);
  unsigned hash = 0;
#pragma unroll 1
  for (Offset entry = own.begin; entry < own.end; ++entry) {
    for (int w = 0; w < WORDS; ++w)
      hash = (hash ^ hash >> 15 ^ job.word(row, entry, w)) * 0x9e3779b9u;
  }
#pragma unroll 1
  for (int probe = 0; probe % 8 < 7 || __ldcg(last) < job.most; ++probe) {
    int slot = ((hash >> 24) + probe) % MODELS;
    int held = job.table[slot];
    if (held == NO_NODE) held = __ldcg(job.table + slot);
    if (held == NO_NODE) held = atomicCAS(job.table + slot, NO_NODE, row);
    if (held == NO_NODE) {
      job.stencil.models[slot] = {own.begin, int(own.size()), held = row};
      atomicAdd(last, 1);
    }
    Range other = job.graph.row(held);
    bool is_equal = other.size() == own.size();
#pragma unroll 1
    for (int i = 0; i < own.size() && is_equal; ++i) {
      for (int w = 0; w < WORDS; ++w) {
        is_equal &= job.word(row, own.begin + i, w) == job.word(held, other.begin + i, w);
      }
    }
    if (!is_equal) continue;
    job.stencil.model_of[row] = slot;
    return;
  }
}

struct StencilProduct {
  FIELDS(StencilProductArgs);

  __device__ void write(i64 row, i64 column, i64 stride) const {
    auto add = [](Sum sum, Scalar a, Scalar b) { return settled(sum + multiply<Sum>(a, b)); };
    y[row * stride + column] = Scalar(stencil.fold<Sum>(row, x + column, stride, add));
  }
};

extern "C" __global__ void __launch_bounds__(BLOCK) multiply_stencil(const StencilProduct job) {
  if (job.columns == 1) {
    if (grid_rank() < job.n_rows) job.write(grid_rank(), 0, 1);
    return;
  }
  for_my_column(job.columns, [&](int column, unsigned row, unsigned stride) {
    for (; row < job.n_rows; row += stride) job.write(row, column, job.columns);
  });
}
}  // namespace products
