/* The profile library, built for one launch in a directory that also takes what the ranks write. */
#ifndef TUNER_TOOLS_PROFILE_PROFILER_H
#define TUNER_TOOLS_PROFILE_PROFILER_H

#include "tuner/model/profile.h"

/* All zeroes holds nothing. */
struct profiler {
    char *directory;
    bool is_kept;
};

/* `library` is the program's MPI, and `mpicc` may be NULL. The directory goes beside the file `output`, where
 * every node should reach it. Free with profiler_clear(), also after a failure. */
int profiler_build(const char *library, const char *mpicc, const char *output, bool measures_waiting,
                   struct profiler *profiler, struct error *err);
/* Changes a launch so that its ranks preload the library. */
void profiler_preload(const struct profiler *profiler, struct strlist *argv, struct strlist *environment);
/* Leaves the library in place for ranks that may yet start, unless those that ran have given up on the
 * profile. Returns whether it does. */
bool profiler_keep(struct profiler *profiler);
void profiler_clear(struct profiler *profiler);

/* Describes an address ("0x1a2b") within a program or library, for the caller to free. */
typedef char *place_namer(const char *object, const char *address);
/* "solve (solver.c:120)", or without line numbers "solve (app+0x1a2b)". */
place_namer place_from_addr2line;
/* Joins the files that the ranks have left. Returns NULL with the reason why there is no profile. */
struct profile *profile_merge(const char *directory, place_namer *name_place, struct error *err);

#endif
