// Picks the in-neighbours that search_pull.cuh tries first. They are copied to one array, which a
// warp reads for 32 nodes at once, where their rows would cost a cache line each.
#include "graph.cuh"

struct Leads {
  Graph outgoing;
  Graph incoming;
  int* leads;
};

// For a graph with hubs, which a search meets early: the best connected of a row's first nodes.
extern "C" __global__ void pick_one_lead(const Leads job) {
  if (grid_rank() >= job.incoming.nodes) return;
  int candidates[16];
  job.incoming.follow(job.incoming.row(grid_rank()), 0, 1, candidates);
  int best = NO_NODE;
  Offset most = 0;
  for (int node : candidates) {
    Offset degree = node == NO_NODE ? 0 : job.outgoing.row(node).size();
    best = degree > most ? node : best;
    most = max(most, degree);
  }
  job.leads[grid_rank()] = best;
}

extern "C" __global__ void pick_four_leads(const Leads job) {
  if (grid_rank() >= job.incoming.nodes) return;
  int first[4];
  job.incoming.follow(job.incoming.row(grid_rank()), 0, 1, first);
  reinterpret_cast<int4*>(job.leads)[grid_rank()] = {first[0], first[1], first[2], first[3]};
}
