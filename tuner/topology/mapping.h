/* Which CPUs, GPUs and adapters each rank of a node gets. Every rank computes the same mapping by itself. */
#ifndef TUNER_TOPOLOGY_MAPPING_H
#define TUNER_TOPOLOGY_MAPPING_H

#include "tuner/topology/offer.h"

enum { MOST_LOCAL_RANKS = 4096 };

struct share {
    hwloc_bitmap_t cpus;
    hwloc_bitmap_t gpus; /* places in the offer's lists */
    hwloc_bitmap_t nics;
};

/* By local rank. */
struct mapping {
    struct share *items;
    size_t count;
};

struct mapping_request {
    const struct node *node;
    const struct offer *offer;
    int ranks;
    int threads;
    /* The CPUs that each rank was given, of which some are the node's. Ranks with the same ones divide them;
     * a rank that is alone with its CPUs keeps them, if `confined`. */
    const hwloc_bitmap_t *given;
    bool confined;
};

void mapping_make(const struct mapping_request *request, struct mapping *mapping);
/* For a confined rank that does not know where the others are: a mapping of it alone. Of the nearest devices,
 * it takes those that correspond to its place among their cores. */
void mapping_make_alone(const struct node *node, const struct offer *offer, hwloc_const_bitmap_t cpus,
                        struct mapping *mapping);
/* For a rank that the scheduler gave all the offered GPUs, which the other ranks know nothing of: adds them
 * to its share, and trades its adapter for any that is closer to them. */
void share_follow_gpus(const struct node *node, const struct offer *offer, const struct share *share);
void mapping_clear(struct mapping *mapping);

/* A device can be nearest to a part of its NUMA domain, such as the cores of one cache. */
enum distance { DISTANCE_LOCAL, DISTANCE_PARTLY, DISTANCE_DOMAIN, DISTANCE_SOCKET, DISTANCE_REMOTE };
enum distance device_distance(const struct node *node, const struct device *device,
                              hwloc_const_bitmap_t cpus);

#endif
