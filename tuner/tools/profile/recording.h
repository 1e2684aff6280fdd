/* A command, run once, with a profile of each launch in it. A preloaded library hands every launcher that the
 * command starts to another mpituner, which sees that launch's real environment and records it. */
#ifndef TUNER_TOOLS_PROFILE_RECORDING_H
#define TUNER_TOOLS_PROFILE_RECORDING_H

#include "tuner/tools/profile/profiler.h"

enum { HANDLER_ARGUMENTS = 3, MOST_RECORDED_LAUNCHES = 100 };

struct recorded_launch {
    int number; /* from 1; 0 for the whole command */
    char *directory;
    struct strlist argv;
    struct strlist environment; /* once stored, only if the recording keeps them */
    char *library;              /* NULL if it runs without a profile */
    char *obstacle;             /* why it does */
    bool began_mpi;
    bool was_stopped; /* from outside */
    bool was_sampled;
    int status;
    double seconds;
};

/* Set the first two members, and zero the rest. */
struct recording {
    struct profiler_options options;
    bool keeps_environments;
    char *directory; /* for its owner only */
    char *alias;     /* of that, if it has a space, which LD_PRELOAD cannot hold */
    bool intercepts;
    bool is_kept; /* recording_clear() leaves the directory */
    int owner;    /* the process that runs the command */
    ARRAY_OF(struct recorded_launch) launches;
};

/* The directory goes beside the file `output`, where every node should reach it. Free with
 * recording_clear(), also after a failure. */
int recording_open(struct recording *recording, const char *output, struct error *err);
/* From now on, what it runs has its launches handed to `mpituner HANDLER`, which calls recording_handle(). */
int recording_intercept(struct recording *recording, const char *handler, struct error *err);
/* Runs a command that is itself no launch. Returns its exit status, or -1. */
int recording_run(const struct recording *recording, const struct strlist *argv, struct error *err);
/* Fills in `launches`, in the order in which they began. */
void recording_read(struct recording *recording);
void recording_clear(struct recording *recording);

/* Called before a launch that will be profiled. */
typedef void launch_inspector(const struct recording *recording, const struct recorded_launch *launch);
/* Runs an intercepted launch, whatever else fails, and returns its exit status. `inspect` may be NULL. */
int recording_handle(char *const *arguments, launch_inspector *inspect, struct error *err);

/* Gives it a directory, and builds its profiler. Fails, leaving a launch that can still run, if the options
 * are at fault or the build fails. Free with recorded_launch_clear() in any case. */
int recorded_launch_begin(const struct recording *recording, const struct strlist *argv, bool is_whole,
                          struct recorded_launch *launch, struct error *err);
/* Returns its exit status, or -1. */
int recorded_launch_run(const struct recording *recording, struct recorded_launch *launch, struct error *err);
void recorded_launch_clear(struct recorded_launch *launch);

size_t recording_count_mpi(const struct recording *recording);
/* Of the launches that began MPI. Returns NULL with the reason why none did. */
const struct recorded_launch *recording_longest(const struct recording *recording, struct error *err);
/* Returns NULL with the reason why there is none. */
struct profile *recording_profile(const struct recording *recording, const struct recorded_launch *launch,
                                  struct error *err);

#endif
