#include "tuner/mpi/merging.h"

#include <string.h>

#include "tuner/mpi/mpich_tree.h"
#include "tuner/mpi/openmpi_rules.h"

static const struct merger mergers[] = {
    { "algorithms.json", true, mpich_trees_merge },
    { "compositions.json", true, mpich_trees_merge },
    { "coll_tuned.rules", false, openmpi_rules_merge },
};

const struct merger *merger_find(const char *file_name)
{
    const char *dash = strchr(file_name, '-');

    for (size_t i = 0; dash && i < COUNT_OF(mergers); i++)
        if (same_text(mergers[i].kind, dash + 1))
            return &mergers[i];
    return NULL;
}

int merger_compare(const struct merger *merger, const struct shape *a, const struct shape *b)
{
    if (shape_ranks(a) != shape_ranks(b))
        return shape_ranks(a) - shape_ranks(b);
    return merger->tells_nodes_apart ? a->ranks_per_node - b->ranks_per_node : 0;
}
