// Lists the words of the sinks' rows that are not zero, a column of words at a time.
#include "scans/sieve.cuh"

namespace relations {
struct SinkWords {
  FIELDS(SinkWordsArgs);
};

// Each column's items are padded to whole runs, so that it starts where one does.
extern "C" __global__ void list_sink_words(const SinkWords job) {
  i64 run = grid_rank() / WARP;
  i64 column = run / job.runs_each;
  i64 origin = column * job.runs_each * SIEVE_RUN;
  if (origin >= job.items) return;
  u64 lanes = column == job.width - 1 ? job.last_lanes : ~0ull;
  u64 word = 0;
  u64 pairs = 0;
  auto keep = [&](i64 item) {
    if (item - origin >= job.n_ends) return false;
    word = job.table[job.ends[item - origin] * job.row_words + column] & lanes;
    return word != 0;
  };
  sift(job, keep, [&](i64 item, i64 rank) {
    job.rows[rank] = item - origin;
    job.words[rank] = word;
    pairs += __popcll(word);
  });
  pairs = warp_sum(pairs);
  if (!job.is_placing || warp_rank() > 0) return;
  if (pairs) atomicAdd(job.tallies + job.width, pairs);
  if (run % job.runs_each == 0) job.tallies[column] = job.ranks[run];
}
}  // namespace relations
