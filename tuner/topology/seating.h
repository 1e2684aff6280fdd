/* Dividing a node's CPUs among its ranks. */
#ifndef TUNER_TOPOLOGY_SEATING_H
#define TUNER_TOPOLOGY_SEATING_H

#include "tuner/model/shape.h"
#include "tuner/topology/devices.h"

struct seating {
    const struct node *node;
    hwloc_const_bitmap_t cpus;      /* to divide; some are the node's */
    const struct device_list *gpus; /* that ranks should be near */
    int ranks;
    int threads; /* the cores that each rank needs at least, if there are enough */
};

/* Sets seats[rank], which exist, to equally many cores each: as many as keep every rank within a NUMA domain
 * and beside a GPU, as far as that is possible. Ranks get hardware threads if they outnumber the cores, and
 * share them if they outnumber those too. */
void seating_divide(const struct seating *seating, hwloc_bitmap_t *seats);

/* Adds the ranks by threads, a core to a thread, that fill the smallest NUMA domain and cross none. */
void seating_layouts(const struct node *node, struct shapes *layouts);

#endif
