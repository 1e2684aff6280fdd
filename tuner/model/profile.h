/* An application's use of MPI, as `mpituner profile` stores it. docs/profile.md describes the file. */
#ifndef TUNER_MODEL_PROFILE_H
#define TUNER_MODEL_PROFILE_H

#include "common/buffers.h"
#include "common/json.h"
#include "common/profiling.h"

enum { PROFILE_FORMAT = 1, MOST_PROFILE_RANKS = 65536, MOST_PROFILE_BYTES = 128 << 20 };

/* Indexed by enum call_kind; ends in NULL. */
extern const char *const call_kind_names[];

/* Counts, bytes and times are summed over ranks. A collective's size is what mpituner-bench means by it. */
struct profile_bin {
    size_t max_bytes; /* 0 or a power of two: sizes over half of this, up to and including it */
    int ranks;        /* of the communicator; 0 if there is none */
    double count;
    double bytes;
    double seconds;
    double waiting_s; /* the part of `seconds` before the last rank arrived, if `has_waiting` */
};

/* The bins of a persistent call (MPI_Send_init) hold its starts. Calls that move nothing are in no bin. */
struct profile_call {
    char *name; /* "MPI_Allreduce", in any language and for large counts too */
    enum call_kind kind;
    enum buffers buffers; /* a vendor's, if some of these calls got GPU memory */
    double count;
    double seconds;
    double waiting_s;
    ARRAY_OF(struct profile_bin) bins;
};

struct profile_site {
    char *call;
    char *place; /* "solve (solver.c:120)" */
    double count;
    double seconds;
};

/* Point-to-point and one-sided traffic, between ranks of MPI_COMM_WORLD. */
struct profile_pair {
    int from;
    int to;
    double messages;
    double bytes;
};

/* How long `rank` sat in receives, probes, waits and tests for messages from or to `peer`. */
struct profile_blocked {
    int rank;
    int peer;
    double seconds;
};

struct profile_rank {
    int node;         /* an index into `hosts` */
    double elapsed_s; /* from MPI_Init to MPI_Finalize */
    double mpi_s;
    double waiting_s; /* at collectives, for the last rank */
    double late_s;    /* the others' waiting at collectives where this rank came last */
    double queued_s;  /* the longest that one of its threads waited for a CPU */
};

/* Each is from 0 to 1. parallel = communication x load_balance, and load_balance = in x out. */
struct efficiency {
    double parallel;
    double communication;
    double load_balance;
    double load_balance_in; /* within nodes */
    double load_balance_out;
};

struct profile {
    struct strlist command;
    bool is_command_cut;
    char *library;
    bool has_waiting; /* it was taken with --waiting */
    bool has_threads; /* several threads of a rank were in MPI at once */
    bool is_partial;  /* the run was stopped, and this is its first part */
    struct strlist hosts;
    ARRAY_OF(struct profile_rank) per_rank;
    ARRAY_OF(struct profile_call) calls;
    ARRAY_OF(struct profile_site) sites;
    ARRAY_OF(struct profile_pair) pairs;
    ARRAY_OF(struct profile_blocked) blocked;
    double unlisted_bytes; /* sent to peers beyond each rank's busiest, which `pairs` leaves out */
    double unbinned_calls; /* that found the library's tables full */

    /* These follow from the above. */
    int ranks;
    int nodes;
    int ranks_per_node; /* of the fullest node */
    double elapsed_s;   /* of the slowest rank */
    struct efficiency efficiency;
};

/* Returns NULL, naming the file and what is wrong with it. Free with profile_destroy(). */
struct profile *profile_load(const char *path, struct error *err);
void profile_destroy(struct profile *profile);
/* Cuts its launch line down to the program's name, if that can be told. Accepts NULL. */
void profile_make_public(struct profile *profile);

/* Whether it is a bin's `max_bytes`. */
bool is_bin_size(const cJSON *item);
/* Sets the fields that follow from `per_rank` and `hosts`. Every host must have a rank. */
void profile_derive(struct profile *profile);
/* What profile_load() reads. The caller frees it. */
cJSON *profile_to_json(const struct profile *profile);

#endif
