#include "tuner/launch/sharing.h"

#include <signal.h>
#include <stdlib.h>

#include "common/roster.h"

/* A lack of memory or of adapter contexts comes back each time. A setting that crashes now and then does not.
 */
enum { GROUP_REPEATS = 2 };

enum fate { FATE_WORKED, FATE_FAILS_ALONE, FATE_WORKS_ALONE };

void seats_limit(struct runner *runner, size_t seats, const char *reason)
{
    if (seats >= runner->seats)
        return;
    runner->seats = seats ? seats : 1;
    free(runner->seats_limit);
    runner->seats_limit = xstrdup(reason);
}

static bool has_crashed_or_hung(const struct bench_job *job)
{
    return job->launch.status == STATUS_FAILED || job->launch.status == STATUS_TIMEOUT;
}

/* By a person, or by the kernel for memory. Launchers pass on a rank's signal as it is, or plus 128. */
static bool was_killed(const struct bench_job *job)
{
    return job->launch.status == STATUS_FAILED && job->result.ended.code % 128 == SIGKILL;
}

/* A failure alone takes the place of the one in the group. */
static int solo_repeat(struct bench_job *job, struct results *results, enum fate *fate, struct error *err)
{
    struct bench_job alone = { .request = job->request };
    const int rc = bench_jobs_run(&alone, 1, results, err);

    *fate = has_crashed_or_hung(&alone) ? FATE_FAILS_ALONE : FATE_WORKS_ALONE;
    if (*fate == FATE_FAILS_ALONE) {
        bench_job_clear(job);
        *job = alone;
    } else
        bench_job_clear(&alone);
    return rc;
}

/* Runs those that can work once more. Clears `recurs` if they all do. */
static int group_repeat(const struct bench_job *jobs, const enum fate *fates, size_t count,
                        struct results *results, bool *recurs, struct error *err)
{
    struct bench_job again[MOST_SEATS] = { 0 };
    size_t seats = 0;

    for (size_t i = 0; i < count; i++)
        if (fates[i] != FATE_FAILS_ALONE)
            again[seats++].request = jobs[i].request;
    const int rc = bench_jobs_run(again, seats, results, err);

    *recurs = false;
    for (size_t i = 0; i < seats; i++) {
        *recurs |= has_crashed_or_hung(&again[i]);
        bench_job_clear(&again[i]);
    }
    return rc;
}

/* Returns whether a job did not leave the others in peace. */
static bool disturbance_void(struct trial *trials, struct bench_job *jobs, size_t count)
{
    static const char reason[] = "a thread of the library goes on running between its job's turns";
    bool any = false;

    for (size_t i = 0; i < count; i++)
        any |= jobs[i].result.output.is_busy_between_turns;
    for (size_t i = 0; any && i < count; i++) {
        trials[i].is_void = true;
        launch_worsen(&jobs[i].launch, STATUS_SKIPPED, reason);
        seats_limit(trials[i].runner, 1, reason);
    }
    return any;
}

/* Two sound jobs that fail by themselves, and have no setting in common, are proof enough. */
static bool unrelated_jobs_failed(const struct trial *trials, const struct bench_job *jobs,
                                  const enum fate *fates, size_t count)
{
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < a; b++)
            if (fates[a] == FATE_WORKS_ALONE && fates[b] == FATE_WORKS_ALONE && !was_killed(&jobs[a]) &&
                !was_killed(&jobs[b]) && !candidate_overlaps(trials[a].candidate, trials[b].candidate))
                return true;
    return false;
}

int sharing_judge(struct trial *trials, struct bench_job *jobs, size_t count, struct results *results,
                  struct error *err)
{
    enum fate fates[MOST_SEATS] = { FATE_WORKED };
    size_t suspects = 0;

    if (disturbance_void(trials, jobs, count))
        return 0;
    for (size_t i = 0; i < count; i++) {
        if (has_crashed_or_hung(&jobs[i]) && solo_repeat(&jobs[i], results, &fates[i], err))
            return -1;
        suspects += fates[i] == FATE_WORKS_ALONE;
    }
    bool is_sharing = suspects > 0;
    const bool is_proven = unrelated_jobs_failed(trials, jobs, fates, count);

    for (int repeat = 0; repeat < GROUP_REPEATS && is_sharing && !is_proven; repeat++)
        if (group_repeat(jobs, fates, count, results, &is_sharing, err))
            return -1;
    for (size_t i = 0; i < count; i++) {
        if (fates[i] != FATE_WORKS_ALONE)
            continue;
        char *reason = xformat("a job that works alone failed beside others: %s", jobs[i].launch.detail);

        trials[i].is_void = is_sharing || was_killed(&jobs[i]) || !trials[i].candidate->count;
        for (size_t other = 0; is_sharing && other < count; other++)
            seats_limit(trials[other].runner, count - suspects < count / 2 ? count - suspects : count / 2,
                        reason);
        free(reason);
    }
    return 0;
}
