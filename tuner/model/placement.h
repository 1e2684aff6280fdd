/* The words for where ranks run, independent of any launcher. */
#ifndef TUNER_MODEL_PLACEMENT_H
#define TUNER_MODEL_PLACEMENT_H

#include "common/error.h"
#include "common/strlist.h"
#include "tuner/model/candidate.h"

/* Where `mpituner bind` notes what it gave to a rank: "cpus=0-3 gpus=0 nics=mlx5_0:1". */
#define BOUND_VARIABLE "MPITUNER_BOUND"

/* Unless these are 0, MVAPICH 2 and 3 bind a rank anew in MPI_Init. Their launcher does not identify them,
 * so every rank that we bind gets them. Ends in NULL. */
extern const char *const rebinding_switches[];

enum spread { SPREAD_DEFAULT, SPREAD_BLOCK, SPREAD_CYCLIC, SPREAD_PROFILE };

/* The distribution that follows a rank order, computed from the plan's profile. */
#define PROFILE_DISTRIBUTION "profile"
/* Names the file of an order, for `mpituner order` and `mpituner bind --order`. */
#define RANK_ORDER_VARIABLE "MPITUNER_RANK_ORDER"

enum binding {
    BIND_DEFAULT,
    BIND_NONE,
    BIND_CORE,       /* whole cores, with all their hardware threads */
    BIND_CORE_NOSMT, /* one hardware thread of each core */
    BIND_HWTHREAD,   /* hardware threads, so that ranks may share a core */
    BIND_NUMA,
    BIND_SOCKET,
    BIND_NEAREST, /* through `mpituner bind`: an equal part of the cores, with the nearest GPU and NIC */
    BIND_CPUS,
};

struct placement {
    enum spread over_nodes;
    enum spread over_sockets;
    enum binding binding;
    const char *cpus; /* for BIND_CPUS: a CPU or range for each rank of a node, "0-3,8-11". Borrowed. */
    const struct rank_order
        *order; /* for SPREAD_PROFILE; placement_of() leaves it to its caller. Borrowed. */
};

/* Each checks a value from a plan and gives its usual spelling, for the caller to free. */
char *distribution_normalise(const char *text, struct error *err);
char *binding_normalise(const char *text, struct error *err);

/* What the candidate's distribution and binding ask for. */
struct placement placement_of(const struct candidate *candidate);

#endif
