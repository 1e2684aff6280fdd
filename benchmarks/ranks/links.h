/* What carries messages between ranks, and how fast, for `mpituner check`. Every rank makes each call. */
#ifndef BENCHMARKS_RANKS_LINKS_H
#define BENCHMARKS_RANKS_LINKS_H

#include "benchmarks/ranks/world.h"
#include "common/json.h"

/* Sends a message within each node and one to each node. Returns the rank whose message reached this one
 * through a TCP socket, or -1. */
int links_find_tcp(const struct world *world);
/* Times pairs of nodes. A node's first rank adds to `links` an object for each rank that sent to it. */
void links_time(const struct world *world, cJSON *links);

#endif
