/* The nodes that a sweep may use now: those of its batch job, or this machine. */
#ifndef TUNER_BATCH_ALLOCATION_H
#define TUNER_BATCH_ALLOCATION_H

#include "common/strlist.h"
#include "tuner/model/shape.h"
#include "tuner/plan/plan.h"
#include "tuner/topology/node.h"

/* The hidden command that describes one node of a job. */
#define DESCRIBE_NODE_COMMAND "describe-node"

struct allocation {
    const struct scheduler *scheduler; /* NULL outside a job */
    const char *job;                   /* its id; likewise */
    char *origin;                      /* a word for the journal's name */
    struct strlist hosts;
    struct counts slots; /* the job's CPUs on each host; none where the ranks see only those */
    struct nodes nodes;  /* once described */
    char *scratch;       /* likewise, in a job */
};

/* Finds the hosts. Free with allocation_clear(), also after a failure. */
int allocation_discover(struct allocation *allocation, struct error *err);
/* Asks the nodes themselves, through a directory that they all reach. */
int allocation_describe(struct allocation *allocation, const char *scratch, struct error *err);
/* What each node does for that. The arguments are `scratch` and the node's name. */
int allocation_describe_this_node(char *const *arguments, struct error *err);
/* For a SimGrid platform file, takes the place of allocation_discover() and allocation_describe(). */
int allocation_simulate(const char *platform, struct allocation *allocation, struct error *err);
void allocation_clear(struct allocation *allocation);

/* For a scheduler's row. A host may come again. */
void allocation_add_slots(struct allocation *allocation, const char *host, long slots);
/* On any of the first `nodes` hosts. INT_MAX if the scheduler counts none. */
int allocation_fewest_slots(const struct allocation *allocation, int nodes);
/* Fails if the shape would take cores that are other jobs'. */
int allocation_check_shape(const struct allocation *allocation, const struct shape *shape, struct error *err);
/* How many launches of this shape the scheduler lets run at once. */
int allocation_most_launches(const struct allocation *allocation, const struct shape *shape);
/* A sentence for the caller to free, if we are in a job whose nodes mpiexec must find by itself, and a launch
 * on so many left some out. Otherwise NULL. Unless `by_mpiexec`, a scheduler's own launcher is taken to have
 * run. */
char *allocation_remark_on_idle_nodes(size_t used, bool by_mpiexec);

/* The fewest cores that the job may use on any of its nodes. */
int allocation_cores_per_node(const struct allocation *allocation);
/* Makes the scheduler's variables those of a fresh job of this shape, since launchers read them. Our steps
 * overlap all others, so that none waits for another. */
void allocation_narrow(const struct allocation *allocation, const struct shape *shape,
                       struct strlist *environment);
/* Adds the arguments that start one task on each of the first `nodes` nodes; none outside a job, or where the
 * scheduler has no such launcher, so that the task runs on this node, the first. */
void allocation_reach(const struct allocation *allocation, int nodes, struct strlist *argv,
                      struct strlist *environment);
/* Fails if the scheduler finds one of the first `nodes` nodes dead. A slow answer, or none, proves nothing.
 */
int allocation_roll_call(const struct allocation *allocation, int nodes, struct error *err);
/* Cancels the steps that a stopped launch has left, and no others, and waits for them to end. */
int allocation_settle(const struct allocation *allocation, struct error *err);

#endif
