/* What the profile library and the tuner agree on. The library writes into the directory that holds it. */
#ifndef COMMON_PROFILING_H
#define COMMON_PROFILING_H

#define PROFILE_LIBRARY_NAME "libmpituner-profile.so"

/* Each rank writes a JSON file of its own at MPI_Finalize, so that none can be left waiting for another. */
#define RANK_FILE_FORMAT "%s/rank-%d"
/* Until then it replaces this one now and then. */
#define SNAPSHOT_FILE_FORMAT "%s/snapshot-%d"
/* The run was stopped on purpose, so its snapshots count: by the library, after a sample, or from outside. */
#define SAMPLED_FILE "sampled"
#define STOPPED_FILE "stopped"
/* Made by rank 0 at MPI_Init. It holds the number of ranks. */
#define STARTED_FILE "started"
/* It holds the reason why there will be no profile. */
#define OBSTACLE_FILE "obstacle"

/* The library that catches a script's launches, and the link to mpituner beside it. */
#define INTERCEPT_LIBRARY_NAME "libmpituner-intercept.so"
#define INTERCEPT_TUNER_NAME "mpituner"

enum call_kind {
    CALL_SEND, /* MPI_Sendrecv too, by the size that it sends */
    CALL_RECEIVE,
    CALL_WAIT, /* or test; sized by the largest message that it completed */
    CALL_COLLECTIVE,
    CALL_NONBLOCKING_COLLECTIVE, /* or persistent */
    CALL_OTHER,
};

#endif
