// What a search from many sources keeps of each level: depths, counts or neither.
#pragma once
#include "common/warp.cuh"

namespace multi_source {
constexpr int MAX_PLANES = 32;
constexpr int MAX_COUNTED_LANES = 4096;

// Depths stored by bit: plane p holds bit p of (depth + 1), in rows like the search's own. A word
// of lanes is then recorded in a few word operations, and 0 means unreached.
struct Planes {
  FIELDS(PlanesArgs);
};

struct Record {
  FIELDS(RecordArgs);
};
}  // namespace multi_source
