/* What an Open MPI algorithm's name stands for. The benchmark and the rules file must agree on it. */
#ifndef COMMON_OPENMPI_NAMES_H
#define COMMON_OPENMPI_NAMES_H

#include <stdbool.h>
#include <stddef.h>

#define OPENMPI_PREFIX "OMPI_MCA_"
#define OPENMPI_DYNAMIC_RULES "coll_tuned_use_dynamic_rules"
#define OPENMPI_RULES_FILE "coll_tuned_dynamic_rules_filename"
#define OPENMPI_SEGMENT_MARK "/seg="

enum { OPENMPI_CHAIN_FANOUT = 4 }; /* the library's default */

struct openmpi_choice {
    char name[64];        /* the library's own */
    size_t segment_bytes; /* 0: the message is not cut up */
};

/* From "pipeline" or "pipeline/seg=64K". A suffix that is no size stays in the name. */
struct openmpi_choice openmpi_choice_of(const char *algorithm);
bool openmpi_takes_segments(const char *collective, const char *name);
/* Why the algorithm does not run on this many ranks, or NULL. */
const char *openmpi_ranks_obstacle(const char *collective, const char *name, int ranks);

#endif
