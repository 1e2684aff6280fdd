/* Waits for the jobs of a group, and stops one that holds the others up. A lone job is a group of one. */
#ifndef TUNER_LAUNCH_WATCH_H
#define TUNER_LAUNCH_WATCH_H

#include "tuner/batch/allocation.h"
#include "tuner/os/process.h"

struct watched {
    struct child child;
    const char *progress_path;
    double timeout_s; /* for all the time in which the group waits for this job */
    double stall_s;   /* for one wait in which no job moves on */
    double start_s;   /* added to that until the job has taken its first step */
    double grace_s;   /* in place of that, once all results are written */

    struct process_result ended;
    char *progress; /* what its file last held, or NULL; the caller frees it */
    double own_s;
    double work_s; /* the part of that between its first step and its last */
};

struct group {
    struct watched *jobs;
    size_t count;
    const char *roster_path; /* NULL for a lone job */
    double deadline;         /* by monotonic_seconds(); 0 for none */
    const struct allocation *allocation;
    int nodes; /* of those, that the jobs use */
};

/* Waits a moment for a job that has just been started. Returns whether it has joined its group by then. */
bool job_joins_quickly(struct watched *job);
/* Returns when all have ended. Fails on an interrupt, at the deadline, and if a node is down. */
int group_watch(const struct group *group, struct error *err);

#endif
