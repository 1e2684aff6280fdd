/* What `mpituner bind` does in each rank. */
#ifndef TUNER_TOOLS_BIND_RANK_WRAPPER_H
#define TUNER_TOOLS_BIND_RANK_WRAPPER_H

#include "common/strlist.h"

struct wrapper_request {
    const char *xml; /* stands in for discovery; or NULL */
    int ranks;       /* on this node, or 0 to ask the launcher */
    int threads;
    bool mps;
    const struct strlist *program;
};

/* Binds this process and becomes the program. With MPS it stays beside the program, and returns its exit
 * status. Otherwise it returns only on failure, with -1. */
int rank_wrapper_run(const struct wrapper_request *request, struct error *err);

#endif
