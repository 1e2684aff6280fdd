#include <math.h>
#include <poll.h>
#include <stdlib.h>

#include "common/json.h"
#include "tuner/cli/findings.h"
#include "tuner/cli/status.h"
#include "tuner/cli/submission.h"
#include "tuner/model/paths.h"
#include "tuner/os/process.h"
#include "tuner/render/shell.h"
#include "tuner/sweep/guidance.h"
#include "tuner/sweep/preflight.h"

/* Sites dislike a busy scheduler, so the pauses grow. */
#define FIRST_PAUSE_S 1.0
#define LONGEST_PAUSE_S 60.0
#define PAUSE_GROWTH 1.07
#define LINE_INTERVAL_S 15.0
enum { MOST_SILENT_POLLS = 10 };

struct submit_config {
    const char *directory;
    struct plan_options plan;
    bool builds_in_job;
    bool dry_run;
    bool wait;
    enum output_format format;
};

static const struct option_spec options[] = {
    OPTION_SWEEP_DIRECTORY(struct submit_config, "the compute nodes must reach it"),
    OPTIONS_OF_PLAN(struct submit_config),
    OPTIONS_OF_TUNING(struct submit_config),
    OPTIONS_OF_JOBS(struct submit_config),
    OPTION_FLAG(struct submit_config, builds_in_job, "build-in-job",
                "for a library that only the compute nodes have"),
    OPTION_DRY_RUN(struct submit_config,
                   "print the scripts, the node-hours and the expected starts, and submit nothing"),
    OPTION_FLAG(struct submit_config, wait, "wait",
                "follow the jobs, then print the advice; Ctrl-C leaves them running"),
    OPTION_FORMAT(struct submit_config),
    { 0 },
};

static int budget_check(const struct submit_config *config, const struct submission *submission,
                        struct error *err)
{
    const double wanted_s = preflight_lacking_budget(submission->plan, &submission->before);

    if (!(wanted_s > 0))
        return 0;
    char *stored = sweep_plan_path(config->directory), *plan = shell_quote(stored),
         *directory = shell_quote(config->directory);

    fail_input(err,
               "a budget of %s has proved too small, so a job would launch nothing. To go on:\n"
               "    mpituner submit %s -o %s --budget %.0fm",
               duration_format(submission->plan->budget_s).text, plan, directory, ceil(wanted_s / 60));
    if (config->dry_run)
        fprintf(stderr, "mpituner: warning: %s\n", err->text);
    free(stored);
    free(plan);
    free(directory);
    return config->dry_run ? 0 : -1;
}

static int jobs_ready(const struct submit_config *config, const struct submission *submission,
                      struct error *err)
{
    if (budget_check(config, submission, err))
        return -1;
    if (config->builds_in_job)
        return 0;
    if (!config->dry_run)
        return preflight_build(submission->plan, submission->directory, submission->lock.scratch, err);
    preflight_warn(submission->plan);
    return 0;
}

static void json_print(const struct submission *submission)
{
    cJSON *root = checked(cJSON_CreateObject());

    cJSON_AddNumberToObject(root, "format", 1);
    cJSON_AddItemToObject(root, "node_hours", json_rounded(submission->node_hours, 4));
    cJSON *jobs = cJSON_AddArrayToObject(root, "jobs");
    ARRAY_FOREACH (const struct submitted_job, job, submission->jobs) {
        cJSON *object = json_append_object(jobs);

        cJSON_AddNumberToObject(object, "nodes", job->request.nodes);
        cJSON_AddItemToObject(object, "job", job_id_to_json(job->id));
        cJSON_AddNumberToObject(object, "time_limit_s", 60.0 * job->request.minutes);
        json_add_text(object, "expected_start", job->start);
        json_take_text(object, "script", submission_script(&job->request));
    }
    json_write_indented(root, stdout);
}

static void text_print(const struct submission *submission, bool with_scripts, FILE *out)
{
    ARRAY_FOREACH (const struct submitted_job, job, submission->jobs) {
        char *script = submission_script(&job->request);

        if (with_scripts)
            fprintf(out, "==> %s <==\n%s\n", job->request.script_path, script);
        free(script);
    }
    ARRAY_FOREACH (const struct campaign_part, part, submission->before.parts) {
        fprintf(out, "%d node%s: ", part->nodes, plural((size_t)part->nodes));
        if (part->job.is_active)
            fprintf(out, "job %ld is already %s\n", part->job.id,
                    part->job.is_waiting ? "queued" : "running");
        else if (campaign_part_is_finished(part))
            fputs("already finished\n", out);
        ARRAY_FOREACH (const struct submitted_job, job, submission->jobs) {
            if (job->request.nodes != part->nodes)
                continue;
            if (job->id)
                fprintf(out, "submitted job %ld, ", job->id);
            fprintf(out, "at most %s%s%s\n", duration_format(60.0 * job->request.minutes).text,
                    job->start ? ", expected to start at " : "", job->start ? job->start : "");
        }
    }
    if (!submission->jobs.count)
        return;
    fprintf(out, "In all: at most %.2f node-hours\n", submission->node_hours);
    if (60.0 * submission->jobs.items[0].request.minutes < submission->plan->budget_s)
        fprintf(out, "The time limit is below the budget of %s. If a job runs out, submit again.\n",
                duration_format(submission->plan->budget_s).text);
}

/* Prints the lines that have changed. */
static void progress_print(const struct campaign *campaign, const struct plan *plan, struct strlist *shown)
{
    ARRAY_FOREACH (const struct campaign_part, part, campaign->parts) {
        char *line = status_line(part, plan);

        if (!strlist_contains(shown, line))
            fprintf(stderr, "%s\n", line);
        strlist_add_once(shown, line);
        free(line);
    }
}

/* Leaves the last state in `campaign`. */
static int jobs_follow(const char *directory, const struct plan *plan, struct campaign *campaign,
                       struct error *err)
{
    struct strlist shown = { 0 };
    double pause_s = FIRST_PAUSE_S, shown_at = -INFINITY;
    int silent_polls = 0, rc;

    while (!(rc = campaign_survey(directory, plan, campaign, err))) {
        silent_polls = campaign->scheduler_failure ? silent_polls + 1 : 0;
        if (silent_polls > MOST_SILENT_POLLS)
            rc = fail(err, "%s. The jobs may go on; see `mpituner status`", campaign->scheduler_failure);
        if (rc || (!silent_polls && !campaign_is_active(campaign)))
            break;
        if (!silent_polls && monotonic_seconds() - shown_at > LINE_INTERVAL_S) {
            progress_print(campaign, plan, &shown);
            shown_at = monotonic_seconds();
        }
        campaign_clear(campaign);
        poll(NULL, 0, (int)(1000 * pause_s));
        pause_s = fmin(LONGEST_PAUSE_S, PAUSE_GROWTH * pause_s);
    }
    strlist_clear(&shown);
    return rc;
}

static int wait_and_advise(const struct submit_config *config, const struct plan *plan, struct error *err)
{
    char *directory = checked(realpath(config->directory, NULL));
    struct campaign campaign = { 0 };
    int rc = jobs_follow(directory, plan, &campaign, err);
    const bool is_open = !rc && !campaign_is_finished(&campaign);

    if (!rc) {
        status_print_jobs(&campaign, plan, config->directory, stderr);
        fputc('\n', stderr);
    }
    if (!rc && campaign.results->targets.count)
        rc = findings_print(campaign.results, plan, config->format, !is_open, err);
    if (is_open) {
        char *step = status_next_step(&campaign, plan, config->directory);

        fflush(stdout);
        fprintf(stderr, "Next: %s\n", step);
        free(step);
    }
    if (!rc && is_open)
        rc = fail(err, "the jobs have ended, but the sweep is not finished");
    campaign_clear(&campaign);
    free(directory);
    return rc;
}

static int submit_run(const void *given, const struct strlist *operands, struct error *err)
{
    const struct submit_config *config = given;
    struct submission submission = { 0 };

    if (!config->directory)
        return fail_input(err, "submit needs -o DIR, a directory that the compute nodes can reach");
    struct plan *plan = plan_open(operands->count ? operands->items[0] : NULL, &config->plan, err);
    int rc = plan ? submission_prepare(plan, config->directory, !config->dry_run, &submission, err) : -1;
    if (!rc && submission.jobs.count)
        rc = jobs_ready(config, &submission, err);
    if (!rc && !config->dry_run && (rc = submission_send(&submission, err)) && submission.jobs.count &&
        submission.jobs.items[0].id)
        fail(err, "%s. The smaller jobs were submitted; see `mpituner status`", err->text);
    const bool waits = config->wait && !config->dry_run;
    if (!rc && config->format == OUTPUT_JSON && !waits)
        json_print(&submission);
    else if (!rc)
        text_print(&submission, config->dry_run, waits ? stderr : stdout);
    submission_clear(&submission);
    if (!rc && waits)
        rc = wait_and_advise(config, plan, err);
    else if (!rc && !config->dry_run && config->format == OUTPUT_TEXT) {
        char *directory = shell_quote(config->directory);

        printf("Next: mpituner status %s\n", directory);
        free(directory);
    }
    plan_destroy(plan);
    return rc;
}

const struct command submit_command = {
    { .name = "mpituner submit",
      .usage = "[PLAN] -o DIR [OPTIONS]",
      .summary = "Run a sweep as batch jobs, one for each node count.",
      .example = "mpituner submit plan.json -o results/cluster --wait",
      .options = options },
    sizeof(struct submit_config),
    0,
    1,
    .run = submit_run,
};
