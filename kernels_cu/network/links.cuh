// A hash table that adds up the weights of links by their label. It is at most half full.
#pragma once
#include "common/graph.cuh"

namespace network {
struct LinkTables {
  FIELDS(LinkTablesArgs);

  // To the table of so many slots from `first` on.
  __device__ void add(i64 first, unsigned slots, int label, double weight) const {
    unsigned slot = __umulhi(label * 0x9E3779B1u, slots);
    for (;; slot = slot + 1 == slots ? 0 : slot + 1) {
      int held = __ldcg(labels + first + slot);  // It spares most of a hub's atomics.
      if (held == NO_NODE) held = atomicCAS(labels + first + slot, NO_NODE, label);
      if (held == NO_NODE || held == label) break;
    }
    atomicAdd(sums + first + slot, weight);
  }
};
}  // namespace network
