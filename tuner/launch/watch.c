#include "tuner/launch/watch.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/file.h"
#include "common/roster.h"

enum { LONGEST_PROGRESS = 4096, NOT_JOINED = -1, WORK_DONE = INT_MAX, JOIN_POLL_US = 2000 };
#define QUICK_START_S 0.15
/* Slurm takes 11 s to give a node up, so a dead one is known within 30. */
#define ROLL_CALL_INTERVAL_S 7.0

/* Returns whether it has changed. */
static bool progress_read(struct watched *job)
{
    struct error absent;
    char *progress = file_read(job->progress_path, LONGEST_PROGRESS, NULL, &absent);
    const bool has_changed = !same_text(progress, job->progress);

    free(job->progress);
    job->progress = progress;
    return has_changed;
}

static long turns_of(const struct watched *job)
{
    const char *line_end = job->progress ? strchr(job->progress, '\n') : NULL;

    if (line_end && starts_with(job->progress, "done"))
        return WORK_DONE;
    return line_end && line_end[1] ? strtol(line_end, NULL, 10) : NOT_JOINED;
}

bool job_joins_quickly(struct watched *job)
{
    const double deadline = monotonic_seconds() + QUICK_START_S;

    for (; turns_of(job) == NOT_JOINED && monotonic_seconds() < deadline; progress_read(job))
        usleep(JOIN_POLL_US);
    return turns_of(job) != NOT_JOINED;
}

/* Jobs start and end at once. In between, the turn is with the first of those that have had the fewest. */
static size_t awaited_find(struct watched *jobs, size_t count, struct watched **awaited)
{
    long fewest = LONG_MAX;
    size_t found = 0;

    for (struct watched *job = jobs; job < jobs + count; job++) {
        const long turns = turns_of(job);

        if (!job->child.guardian || turns > fewest)
            continue;
        found = turns < fewest ? 0 : found;
        fewest = turns;
        if (!found || turns == NOT_JOINED || turns == WORK_DONE)
            awaited[found++] = job;
    }
    return found;
}

static bool has_begun(const struct watched *job)
{
    return job->progress && *job->progress;
}

static void limits_enforce(struct watched *job, double idle_s)
{
    if (job->own_s > job->timeout_s)
        child_stop(&job->child, PROCESS_TIMED_OUT);
    else if (idle_s >
             (turns_of(job) == WORK_DONE ? job->grace_s : job->stall_s + (has_begun(job) ? 0 : job->start_s)))
        child_stop(&job->child, PROCESS_ENDED_BY_US);
}

int group_watch(const struct group *group, struct error *err)
{
    struct watched *const jobs = group->jobs;
    const size_t count = group->count;
    struct watched *awaited[MOST_SEATS];
    struct child *children[MOST_SEATS];
    double now = monotonic_seconds(), moved_at = now, called_at = now;
    int rc = 0;

    for (size_t i = 0; i < count; i++)
        children[i] = &jobs[i].child;
    for (size_t waits; (waits = awaited_find(jobs, count, awaited));) {
        if (!rc && now - fmax(moved_at, called_at) > ROLL_CALL_INTERVAL_S) {
            rc = allocation_roll_call(group->allocation, group->nodes, err);
            now = called_at = monotonic_seconds(); /* the jobs may have moved on meanwhile */
        }
        const double before = now;
        const int ended = children_await(children, count);

        now = monotonic_seconds();
        if (ended >= 0) {
            child_reap(children[ended], &jobs[ended].ended);
            moved_at = now;
            rc = rc || (group->roster_path && roster_mark_gone(group->roster_path, ended, err)) ? -1 : 0;
        }
        if (!rc && group->deadline > 0 && now > group->deadline)
            rc = fail(err, "the budget ended during a launch");
        for (size_t i = 0; i < count; i++) {
            moved_at = progress_read(&jobs[i]) ? now : moved_at;
            if (rc || process_interrupted())
                child_stop(children[i], PROCESS_ENDED_BY_US);
        }
        for (size_t i = 0; i < waits; i++) {
            awaited[i]->own_s += (now - before) / (double)waits;
            if (has_begun(awaited[i]) && turns_of(awaited[i]) != WORK_DONE)
                awaited[i]->work_s += (now - before) / (double)waits;
            limits_enforce(awaited[i], now - moved_at);
        }
    }
    return process_interrupted() ? fail(err, "interrupted") : rc;
}
