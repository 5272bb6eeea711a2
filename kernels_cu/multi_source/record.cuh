// What a search from many sources keeps of each level: depths, counts or neither.
#pragma once
#include "common/warp.cuh"

constexpr int MAX_PLANES = 32;
constexpr int MAX_COUNTED_LANES = 1024;

// Depths stored by bit: plane p holds bit p of (depth + 1), in rows like the search's own. A word
// of lanes is then recorded in a few word operations, and 0 means unreached.
struct Planes {
  unsigned* planes[MAX_PLANES];
  int count;  // 0 if no depths are wanted.
};

struct Record {
  Planes depths;
  const int* slots;  // Each node's row in the planes, or -1. Null if it is the node's own.
  u64* counts;       // By level of this launch and lane. Null if none are wanted.
};
