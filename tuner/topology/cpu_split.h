/* Dividing a node's CPUs among its ranks. */
#ifndef TUNER_TOPOLOGY_CPU_SPLIT_H
#define TUNER_TOPOLOGY_CPU_SPLIT_H

#include "tuner/model/shape.h"
#include "tuner/topology/devices.h"

struct split_request {
    const struct node *node;
    hwloc_const_bitmap_t cpus;      /* to divide; some are the node's */
    const struct device_list *gpus; /* that ranks should be near */
    int ranks;
    int threads; /* the cores that each rank needs at least, if there are enough */
};

/* Sets rank_cpus[rank], which exist, to equally many cores each: as many as keep every rank within a NUMA
 * domain and beside a GPU, as far as that is possible. Ranks get hardware threads if they outnumber the
 * cores, and share them if they outnumber those too. */
void cpus_split(const struct split_request *request, hwloc_bitmap_t *rank_cpus);

/* Adds the ranks by threads, a core to a thread, that fill the smallest NUMA domain and cross none. */
void numa_layouts(const struct node *node, struct shapes *layouts);

#endif
