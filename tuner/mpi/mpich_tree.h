/* MPICH's selection trees. The keys of an object are an if / else-if chain, so their order matters. */
#ifndef TUNER_MPI_MPICH_TREE_H
#define TUNER_MPI_MPICH_TREE_H

#include "common/json.h"
#include "common/memory.h"
#include "common/units.h"
#include "tuner/mpi/merging.h"
#include "tuner/mpi/mpich_algorithms.h"

/* The communicator that was measured, as MPICH sees it. Rules are fenced: they hold for no other. */
struct mpich_fence {
    int ranks;
    int ranks_per_node;
};

struct mpich_branch {
    struct size_range sizes;
    unsigned needs;
    cJSON *leaf; /* NULL leaves the device layer, as <COLL>_DEVICE_COLLECTIVE=0 does */
};

/* The largest size, in the benchmark's meaning, that a test can name. */
size_t mpich_largest_bound(const struct mpich_collective *collective, struct mpich_fence fence);
/* A collective's part of `tree`; NULL if it has none. */
cJSON *mpich_tree_entry(const cJSON *tree, const struct mpich_collective *collective);
/* Fails unless `tree` is one that branches can be added to. */
int mpich_tree_check(const cJSON *tree, const struct mpich_collective *collective, struct error *err);
/* Adds branches, which ascend by size and do not overlap, to a collective that `tree` has an entry for.
 * Every call that they do not cover goes where it went before. */
void mpich_tree_add(cJSON *tree, const struct mpich_collective *collective, struct mpich_fence fence,
                    const struct mpich_branch *branches, size_t count);
/* The content of a selection file, for the caller to free. */
char *mpich_tree_text(const cJSON *tree);
/* For struct merger. */
char *mpich_trees_merge(const struct shaped_files *files, struct error *err);

#endif
