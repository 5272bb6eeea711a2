// The product of two sparse matrices, by Gustavson's method, with a warp to each row.
//
// The warp marks the row's columns in a bitmap of its own, which has a second level to say which
// words are in use. A column's rank among the marks is its place in the result. Its terms are added
// in SciPy's order, and never fused with their products, so what cancels there cancels here.
#include "common/graph.cuh"
#include "products/scalar.cuh"

namespace products {
struct alignas(8) Word {
  unsigned marks;
  int before;  // The marks in earlier words.
};

struct SparseProduct {
  FIELDS(SparseProductArgs);
};

// `visit(exists, left, right)` gets the two entries of each term of a row, a warp's worth at a
// time.
template <class Visit>
__device__ void for_each_term(const SparseProduct& job, int row, Visit visit) {
  Range own = job.left.row(row);
  for (i64 base = own.begin; base < own.end; base += WARP) {
    i64 entry = base + warp_rank();
    Range other = entry < own.end ? job.right.row(job.left.indices[entry]) : Range{0, 0};
    Shares shares(other.size());
    for (int first = 0; first < shares.total; first += WARP) {
      int term = min(first + warp_rank(), shares.total - 1);
      int owner = shares.owner(term);
      Offset right = from_thread(other.end - shares.through, owner) + term;
      visit(first + warp_rank() < shares.total, base + owner, right);
    }
  }
}

class Bitmap {
  Word* words;
  unsigned* in_use;  // A bit for each word.
  int begin = 0;     // Of the part of `in_use` that has any.
  int end = 0;

 public:
  __device__ Bitmap(const SparseProduct& job, i64 warp)
      : words(job.words + warp * job.groups * WARP), in_use(job.in_use + warp * job.groups) {}

  __device__ void mark(const SparseProduct& job, int row) {
    unsigned beyond = 0;
    unsigned from_the_end = 0;
    for_each_term(job, row, [&](bool exists, i64, Offset right) {
      if (!exists) return;
      unsigned column = job.right.indices[right];
      unsigned word = column / WARP;
      atomicOr(&words[word].marks, 1u << column % WARP);
      atomicOr(in_use + word / WARP, 1u << word % WARP);
      beyond = max(beyond, word / WARP + 1);
      from_the_end = max(from_the_end, job.groups - word / WARP);
    });
    begin = job.groups - warp_max(from_the_end);
    end = warp_max(beyond);
    __syncwarp();
  }

  // `visit(word, marks)` gets the words in use in their order, and no marks where there is none.
  template <class Visit>
  __device__ void for_each_word(Visit visit) const {
    for (int base = begin; base < end; base += WARP) {
      unsigned used = base + warp_rank() < end ? __ldcg(in_use + base + warp_rank()) : 0;
      if (!__any_sync(WHOLE_WARP, used)) continue;
      Shares shares(__popc(used));
      for (int first = 0; first < shares.total; first += WARP) {
        int item = min(first + warp_rank(), shares.total - 1);
        int owner = shares.owner(item);
        int skipped = item - from_thread(shares.through - __popc(used), owner);
        int word = (base + owner) * WARP + nth_set_bit(from_thread(used, owner), skipped);
        visit(word, first + warp_rank() < shares.total ? __ldcg(&words[word].marks) : 0);
      }
    }
    __syncwarp();
  }

  __device__ void set_rank(int word, int before) { words[word].before = before; }
  __device__ int rank(int column) const {
    uint2 word = __ldcg(reinterpret_cast<uint2*>(words) + column / WARP);
    return word.y + __popc(word.x & ((1u << column % WARP) - 1));
  }

  // Returns the number of marks that it had.
  __device__ unsigned clear() {
    unsigned count = 0;
    for_each_word([&](int word, unsigned marks) {
      count += __popc(marks);
      if (marks) words[word].marks = in_use[word / WARP] = 0;
    });
    return warp_sum(count);
  }
};

extern "C" __global__ void __launch_bounds__(BLOCK) count_columns(const SparseProduct job) {
  i64 warp = grid_rank() / WARP;
  Bitmap bitmap(job, warp);
  for (i64 row = job.first_row + warp; row < job.stop_row; row += grid_warps()) {
    bitmap.mark(job, row);
    unsigned count = bitmap.clear();
    if (warp_rank() == 0) job.starts[row + 1] = count;
  }
}

extern "C" __global__ void __launch_bounds__(BLOCK) add_terms(const SparseProduct job) {
  i64 warp = grid_rank() / WARP;
  Bitmap bitmap(job, warp);
  for (i64 row = job.first_row + warp; row < job.stop_row; row += grid_warps()) {
    int* columns = job.columns + job.starts[row];
    Scalar* values = job.values + job.starts[row];
    bitmap.mark(job, row);
    int ranked = 0;
    bitmap.for_each_word([&](int word, unsigned marks) {
      Shares shares(__popc(marks));
      int place = ranked + shares.through - __popc(marks);
      if (marks) bitmap.set_rank(word, place);
      for (; marks; marks &= marks - 1) columns[place++] = word * WARP + __ffs(marks) - 1;
      ranked += shares.total;
    });
    for_each_term(job, row, [&](bool exists, i64 left, Offset right) {
      Scalar term = job.left_values[left] * job.right_values[right];
      int place = exists ? bitmap.rank(job.right.indices[right]) : -1;
      unsigned sharers = __match_any_sync(WHOLE_WARP, place);
      bool adds = exists && voters_before(sharers) == 0;
      Scalar sum = adds ? values[place] : Scalar{};
      for (unsigned rest = adds ? sharers : 0; __any_sync(WHOLE_WARP, rest); rest &= rest - 1) {
        Scalar next = from_thread(term, rest ? __ffs(rest) - 1 : 0);
        if (rest) sum = sum + next;
      }
      if (adds) values[place] = sum;
      __syncwarp();
    });
    bitmap.clear();
  }
}
}  // namespace products
