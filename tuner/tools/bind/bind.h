/* `mpituner bind`: printing a node's mapping, and applying it in each rank. */
#ifndef TUNER_TOOLS_BIND_BIND_H
#define TUNER_TOOLS_BIND_BIND_H

#include "tuner/launcher/local_rank.h"
#include "tuner/topology/mapping.h"

/* For people, for programs, and as a wrapper that needs no mpituner. */
typedef void mapping_writer(const struct node *node, const struct offer *offer, const struct mapping *mapping,
                            FILE *out);
mapping_writer mapping_write_text, mapping_write_json, mapping_write_sh;

struct wrapper_request {
    const char *xml; /* stands in for discovery; or NULL */
    int ranks;       /* on this node, or 0 to ask the launcher */
    int threads;
    bool mps;
    bool follows_order; /* the rank's slot in the rank order stands in for its number on its node */
    const struct strlist *program;
};

/* Binds this process and becomes the program. With MPS it stays beside the program, and returns its exit
 * status. Otherwise it returns only on failure, with -1. */
int rank_wrapper_run(const struct wrapper_request *request, struct error *err);

/* Returns once the daemon of NVIDIA's Multi-Process Service runs, with the variables set that lead to it. The
 * first rank to call starts it, under its own environment. Gives a descriptor for mps_leave(), or -1. */
int mps_join(const struct local_rank *local, struct error *err);
/* For the last rank, returns once the daemon has stopped. A rank that is killed leaves without this. */
void mps_leave(int connection);

#endif
