/* The stacks of a job's ranks, merged where they agree. */
#ifndef TUNER_TOOLS_STACKS_STACKS_H
#define TUNER_TOOLS_STACKS_STACKS_H

#include "tuner/launcher/rank_process.h"

#include <hwloc.h>

struct rank_stack {
    char *host;
    struct rank_process process;
    struct strlist frames; /* innermost first */
    char *failure;         /* why there are none, or NULL */
};

struct stack_group {
    const struct rank_stack *first; /* that of the lowest rank */
    hwloc_bitmap_t ranks;
    struct strlist hosts; /* one for each rank */
};

/* All zeroes is empty. */
struct stacks {
    ARRAY_OF(struct rank_stack) ranks;
    ARRAY_OF(struct stack_group) groups; /* the odd ones first, and failures last */
    struct strlist notes;
    bool has_several_steps;
};

/* Makes the groups, once all ranks are there, and notes the ranks that are missing. */
void stacks_merge(struct stacks *stacks);
bool stack_is_in_mpi(const struct rank_stack *stack);
void stacks_clear(struct stacks *stacks);

#endif
