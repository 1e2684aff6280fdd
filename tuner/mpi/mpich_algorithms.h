/* What is known of MPICH's blocking collectives: how a selection file measures a call, and what each
 * algorithm needs. MPICH checks none of these needs when a file chooses the algorithm. */
#ifndef TUNER_MPI_MPICH_ALGORITHMS_H
#define TUNER_MPI_MPICH_ALGORITHMS_H

#include <stdbool.h>

enum mpich_need {
    /* Of each call, so a file tests them. */
    NEEDS_SEND_BUFFER = 1 << 0,
    NEEDS_COMMUTATIVE = 1 << 1,
    NEEDS_BUILT_IN_OPERATION = 1 << 2,
    NEEDS_ELEMENT_PER_RANK = 1 << 3, /* a count of at least the ranks, rounded down to a power of two */
    NEEDS_EQUAL_BLOCKS = 1 << 4,
    /* Of the communicator, so the shape settles them. */
    NEEDS_POWER_OF_TWO = 1 << 5,
    NEEDS_SHARED_NODE = 1 << 6,
};

struct mpich_collective {
    const char *name;
    /* The test that gives the same bytes on every rank; NULL if there is none. */
    const char *size_test;
    bool size_times_ranks; /* the test sees the benchmark's size times the number of ranks */
    unsigned needs;        /* of every rule, and tested before the size */
};

/* A file gives parameters no defaults, so each is written out with the value that was measured. */
struct mpich_parameter {
    const char *key;
    const char *variable; /* sets it for a forced algorithm; without MPIR_CVAR_ */
    const char *fallback;
};

enum { MOST_PARAMETERS = 5 };

struct mpich_algorithm {
    const char *collective; /* NULL: every one */
    const char *name;
    const char *refusal;
    unsigned needs;
    int largest_radix;                                      /* that a file may give it; 0 for no limit */
    struct mpich_parameter parameters[MOST_PARAMETERS + 1]; /* ends in a row without a key */
};

/* Each returns NULL for an unknown name. */
const struct mpich_collective *mpich_collective_find(const char *name);
/* A name may change one parameter, as "recexch/k=4" does. Sets `changed` to that one, or to NULL. */
const struct mpich_algorithm *mpich_algorithm_find(const char *collective, const char *name,
                                                   const struct mpich_parameter **changed);
/* "algorithm=MPIR_Bcast_intra_binomial". The caller frees it. */
char *mpich_leaf_key(const char *collective, const char *algorithm);

#endif
