#include "tuner/launch/allocation.h"

#include <limits.h>
#include <stdlib.h>

int allocation_discover(struct allocation *allocation, struct error *err)
{
    allocation->origin = xstrdup("local");
    return node_describe_local(ARRAY_APPEND(allocation->nodes), err);
}

void allocation_clear(struct allocation *allocation)
{
    nodes_clear(&allocation->nodes);
    free(allocation->origin);
    *allocation = (struct allocation){ 0 };
}

int allocation_cores_per_node(const struct allocation *allocation)
{
    int fewest = INT_MAX;

    ARRAY_FOREACH (const struct node, node, allocation->nodes) {
        const int cores = node_count_allowed(node, LEVEL_CORE);

        fewest = cores < fewest ? cores : fewest;
    }
    return fewest;
}
