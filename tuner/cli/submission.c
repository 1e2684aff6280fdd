#include "tuner/cli/submission.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/file.h"
#include "common/overwrite.h"
#include "tuner/os/process.h"
#include "tuner/render/shell.h"
#include "tuner/store/directory.h"

enum { ENDING_TIMEOUT_S = 120, ENDING_POLL_MS = 1000 };

/* A job that was just cancelled holds its place for a moment, and may turn out to be requeued. */
static int settled_survey(struct submission *submission, struct error *err)
{
    const double deadline = monotonic_seconds() + ENDING_TIMEOUT_S;

    for (;;) {
        bool any_ending = false;

        if (campaign_survey(submission->directory, submission->plan, &submission->before, err))
            return -1;
        if (submission->before.has_several_schedulers)
            return fail_input(err, "%s", submission->before.scheduler_failure);
        if (submission->before.scheduler_failure)
            return fail(err, "%s. Without a batch system, `mpituner sweep` measures on this machine",
                        submission->before.scheduler_failure);
        ARRAY_FOREACH (const struct campaign_part, part, submission->before.parts)
            any_ending |= part->job.is_ending;
        if (!any_ending || monotonic_seconds() > deadline)
            return 0;
        campaign_clear(&submission->before);
        poll(NULL, 0, ENDING_POLL_MS);
    }
}

/* Queued jobs read the stored plan when they start, so they bind it as results do. */
static int plan_check(const struct submission *submission, struct error *err)
{
    struct error absent;
    struct plan *stored = sweep_stored_plan(submission->directory, &absent);
    struct campaign earlier = { 0 };
    int rc = stored ? campaign_survey(submission->directory, stored, &earlier, err) : 0;

    if (!rc && (results_hold_timings(submission->before.results) || campaign_is_active(&earlier)))
        rc = sweep_check_plan(submission->directory, submission->plan, err);
    campaign_clear(&earlier);
    plan_destroy(stored);
    return rc;
}

static int jobs_choose(struct submission *submission, struct error *err)
{
    const struct plan *plan = submission->plan;

    ARRAY_FOREACH (const struct campaign_part, part, submission->before.parts) {
        if (part->job.is_active || campaign_part_is_finished(part))
            continue;
        if (!plan_has_application(plan) && part->nodes == 1 && plan->ranks_per_node.count == 1 &&
            plan->ranks_per_node.items[0] == 1) {
            fail_input(err,
                       "1 node x 1 rank has no partner to measure with; drop 1 from nodes or ranks_per_node");
            return plan_blame(plan, err);
        }
        struct submitted_job *job = ARRAY_APPEND(submission->jobs);
        if (job_request_make(submission->before.scheduler, plan, submission->directory, part->nodes,
                             &job->request, err))
            return -1;
        submission->node_hours += part->nodes * (job->request.minutes / 60.0);
    }
    if (plan->max_node_hours > 0 && submission->node_hours > plan->max_node_hours) {
        fail_input(
            err,
            "the jobs may take %.3g node-hours, and max_node_hours is %.6g; raise it, or lower the budget",
            submission->node_hours, plan->max_node_hours);
        return plan_blame(plan, err);
    }
    ARRAY_FOREACH (struct submitted_job, job, submission->jobs)
        if (job_test(&job->request, &job->start, err))
            return -1;
    return 0;
}

int submission_prepare(const struct plan *plan, const char *directory, bool for_real,
                       struct submission *submission, struct error *err)
{
    int no_node_count = 0; /* a lock that no sweep takes */

    *submission = (struct submission){ .plan = plan, .made_directory = for_real && access(directory, F_OK) };
    if (plan_platform(plan)) {
        fail_input(err, "a simulated cluster needs no batch job; run `mpituner sweep` with this plan");
        return plan_blame(plan, err);
    }
    if (imports_refuse(directory, err) ||
        (for_real &&
         sweep_lock_take(directory, &(struct counts){ &no_node_count, 1 }, &submission->lock, err)))
        return -1;
    submission->directory = path_absolute(directory);
    return settled_survey(submission, err) || plan_check(submission, err) ? -1 : jobs_choose(submission, err);
}

/* For the schedulers that start a job elsewhere, keep its output until it ends, or let a login shell replace
 * the paths of the loaded modules. */
static void surroundings_write(const struct job_request *request, FILE *out)
{
    static const char *const paths[] = { "PATH", "LD_LIBRARY_PATH" };
    char *jobs = shell_quote(request->jobs_directory), *here = path_absolute("."),
         *quoted_here = shell_quote(here);

    fprintf(out, "exec >>%s/\"%d-nodes-%s.log\" 2>&1\ncd %s || exit\n", jobs, request->nodes,
            request->scheduler->id_word, quoted_here);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        char *value = getenv(paths[i]) ? shell_quote(getenv(paths[i])) : NULL;

        if (value)
            fprintf(out, "export %s=%s\n", paths[i], value);
        free(value);
    }
    free(quoted_here);
    free(here);
    free(jobs);
}

char *submission_script(const struct job_request *request)
{
    struct text text;
    FILE *out = text_open(&text);

    shell_write_batch_header(request->scheduler, &request->options, false, out);
    fputs("\n# Written by `mpituner submit`. It measures what the sweep still lacks at this node count.\n",
          out);
    if (request->scheduler->id_word)
        surroundings_write(request, out);
    fputs("# With exec, the scheduler's signals reach mpituner, which then stops cleanly.\nexec", out);
    shell_write_words(&request->command, out);
    fputc('\n', out);
    return text_close(&text);
}

/* Jobs that would run their application in the same directory wait for each other. */
static void dependency_add(const struct submission *submission, struct submitted_job *job)
{
    const char *workdir = submission->plan->application.workdir;
    struct strlist ids = { 0 };

    if (!workdir || strstr(workdir, "{nodes}"))
        return;
    ARRAY_FOREACH (const struct campaign_part, part, submission->before.parts)
        if (part->job.is_active)
            strlist_addf(&ids, "%ld", part->job.id);
    if (job > submission->jobs.items)
        strlist_addf(&ids, "%ld", job[-1].id);
    if (ids.count)
        job->request.scheduler->follow(&ids, &job->request.options);
    strlist_clear(&ids);
}

int submission_send(struct submission *submission, struct error *err)
{
    ARRAY_FOREACH (const struct submitted_job, job, submission->jobs)
        if (replacement_check(job->request.script_path, OWN_JOB_SCRIPT, err))
            return -1;
    char *jobs = sweep_jobs_directory(submission->directory);
    /* The logs are created under the umask, so only their directory can keep them private. */
    bool failed = sweep_directory_store_plan(submission->before.results, submission->plan, err) ||
                  directory_create_for(READERS_OWNER, jobs, err);

    ARRAY_FOREACH (struct submitted_job, job, submission->jobs) {
        dependency_add(submission, job);
        char *script = submission_script(&job->request);

        failed = failed || file_replace_for(READERS_OWNER, job->request.script_path, script, err) ||
                 job_submit(&job->request, &job->id, err);
        free(script);
    }
    free(jobs);
    return failed ? -1 : 0;
}

void submission_clear(struct submission *submission)
{
    const bool left_nothing =
        submission->made_directory && submission->directory && !sweep_was_submitted(submission->directory);

    ARRAY_FOREACH (struct submitted_job, job, submission->jobs) {
        job_request_clear(&job->request);
        free(job->start);
    }
    sweep_lock_release(&submission->lock, left_nothing);
    if (left_nothing)
        rmdir(submission->directory);
    campaign_clear(&submission->before);
    free(submission->jobs.items);
    free(submission->directory);
}
