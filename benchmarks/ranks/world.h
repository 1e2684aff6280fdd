/* Where the ranks of this launch really run. */
#ifndef BENCHMARKS_RANKS_WORLD_H
#define BENCHMARKS_RANKS_WORLD_H

#include "benchmarks/ranks/cpus.h"
#include "benchmarks/ranks/team.h"

/* Without this pause before it, MPICH 4.0 on UCX's tcp transport hangs in one MPI_Finalize of six. */
enum { FINALIZE_PAUSE_US = 50000 };

struct pair {
    const char *locality;
    int ranks[2];
};

struct world {
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    struct team all, node;
    int node_leader; /* the lowest rank on this node */
    int node_index;  /* nodes count in the order of their leaders */
    int nodes;
    bool is_node_consecutive; /* each node holds one run of ranks */
    bool is_crowded;          /* some node has more ranks than CPUs for them */
    struct cpus cpus;
    struct pair pairs[2];
    int pair_count;
};

/* Every rank calls both. */
void world_discover(struct world *world);
void world_release(struct world *world);

#endif
