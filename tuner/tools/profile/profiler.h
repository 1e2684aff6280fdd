/* The profile library, built for one launch in a directory that also takes what the ranks write. */
#ifndef TUNER_TOOLS_PROFILE_PROFILER_H
#define TUNER_TOOLS_PROFILE_PROFILER_H

#include "tuner/model/profile.h"

struct profiler_request {
    const char *library; /* the program's MPI */
    const char *mpicc;   /* or NULL */
    const char *output;  /* the directory goes beside this file, where every node should reach it */
    bool measures_waiting;
};

/* All zeroes holds nothing. */
struct profiler {
    char *directory;
    bool is_kept;
};

/* Free with profiler_clear(), also after a failure. */
int profiler_build(const struct profiler_request *request, struct profiler *profiler, struct error *err);
/* Changes a launch so that its ranks preload the library. */
void profiler_preload(const struct profiler *profiler, struct strlist *argv, struct strlist *environment);
/* After the launch. Returns NULL with the reason why there is no profile. */
struct profile *profiler_collect(const struct profiler *profiler, struct error *err);
/* Leaves the library in place for ranks that may yet start, unless those that ran have given up on the
 * profile. Returns whether it does. */
bool profiler_keep(struct profiler *profiler);
void profiler_clear(struct profiler *profiler);

#endif
