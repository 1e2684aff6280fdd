/* Which node each rank runs on, and where on it, so that ranks with much traffic are close. */
#ifndef TUNER_TOPOLOGY_RANK_ORDER_H
#define TUNER_TOPOLOGY_RANK_ORDER_H

#include "tuner/model/demand.h"
#include "tuner/model/placement.h"
#include "tuner/model/shape.h"

struct rank_place {
    int node;
    int slot; /* on that node. Slots fill one socket after another */
};

/* All zeroes is none. Nodes are numbered in the order of their first ranks. */
struct rank_order {
    ARRAY_OF(struct rank_place) ranks;
    int nodes;
    /* The rest is not in its file. */
    double between_nodes, between_nodes_in_block; /* shares of the traffic */
    bool
        is_promising; /* it keeps clearly more within nodes, or within their domains, than block and cyclic */
};

/* `domains` is a node's count of sockets, or of NUMA domains if those are more. */
struct rank_order rank_order_compute(const struct flows *flows, const struct shape *shape, int domains);
void rank_order_clear(struct rank_order *order);

/* If each node has one run of ranks, and then those runs repeat: how many ranks that takes. Otherwise 0. */
size_t rank_order_period(const struct rank_order *order);

/* Its file, with "NODE SLOT" on a line for each rank. The caller frees it. */
char *rank_order_text(const struct rank_order *order);
/* Reads the file that RANK_ORDER_VARIABLE names. Free with rank_order_clear(), also after a failure. */
int rank_order_load(struct rank_order *order, struct error *err);

#endif
