/* The CPUs of each rank of a node, for bindings that a launcher has no option for. */
#ifndef TUNER_TOPOLOGY_PINNING_H
#define TUNER_TOPOLOGY_PINNING_H

#include "common/strlist.h"
#include "tuner/model/placement.h"
#include "tuner/model/shape.h"
#include "tuner/topology/node.h"

/* Adds the CPUs of each local rank, each as "0,1,2". The binding is BIND_CPUS or BIND_CORE_NOSMT.
 * Fails if the node cannot give them. */
int pinning_make(const struct node *node, const struct placement *placement, const struct shape *shape,
                 struct strlist *cpus, struct error *err);

#endif
