/* The nodes that a sweep may use now. */
#ifndef TUNER_LAUNCH_ALLOCATION_H
#define TUNER_LAUNCH_ALLOCATION_H

#include "tuner/topology/node.h"

struct allocation {
    char *origin; /* a word for the journal's name */
    struct nodes nodes;
};

/* Finds and describes the nodes. Free with allocation_clear(), also after a failure. */
int allocation_discover(struct allocation *allocation, struct error *err);
void allocation_clear(struct allocation *allocation);
/* The fewest cores that the job may use on any of its nodes. */
int allocation_cores_per_node(const struct allocation *allocation);

#endif
