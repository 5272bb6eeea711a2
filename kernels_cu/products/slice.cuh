// What slices.cu makes of 32 pieces of rows, for jagged.cuh.
#pragma once

namespace products {
struct alignas(8) Slice {
  int first_line;  // Where its entries start, in units of WARP, so that full steps are aligned.
  int first_row;   // Negative unless its pieces are whole rows in order.
};
}  // namespace products
