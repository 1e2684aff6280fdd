#include "tuner/cli/status.h"

#include "common/json.h"
#include "tuner/format/prose.h"
#include "tuner/render/shell.h"
#include "tuner/store/directory.h"
#include "tuner/store/sweep_lock.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_FAILURE_LINES = 5 };

struct status_config {
    enum output_format format;
};

static const struct option_spec options[] = { OPTION_FORMAT(struct status_config), { 0 } };

static const char *state_word(const struct campaign_part *part)
{
    if (part->job.is_active)
        return part->job.is_waiting ? "queued" : "running";
    if (campaign_part_is_finished(part))
        return "finished";
    if (part->is_locked)
        return "running";
    return part->job.id || part->completion.launches ? "stopped" : "not started";
}

char *status_line(const struct campaign_part *part, const struct plan *plan)
{
    const struct completion *done = &part->completion;
    /* A job that is still queued has not stored its budget, which is always the plan's. */
    const double budget_s = part->job.is_active ? plan->budget_s : done->budget_s;
    const bool has_estimate = done->left_s >= 1;
    struct short_text share = { "" };

    if (done->searches > 1)
        snprintf(share.text, sizeof share.text, "%zu of %zu searches finished, ", done->finished,
                 done->searches);
    return xformat(
        "%d node%s: %s; %s%zu launch%s, %s of a budget of %s%s%s%s", part->nodes, plural((size_t)part->nodes),
        state_word(part), share.text, done->launches, done->launches == 1 ? "" : "es",
        duration_format(done->seconds).text, duration_format(budget_s).text, has_estimate ? ", about " : "",
        has_estimate ? duration_format(round(done->left_s)).text : "", has_estimate ? " to go" : "");
}

char *status_next_step(const struct campaign *campaign, const struct plan *plan, const char *directory)
{
    char *plan_path = sweep_plan_path(directory), *quoted_plan = shell_quote(plan_path),
         *quoted = shell_quote(directory), *step;
    const bool submits = sweep_was_submitted(directory) || !campaign->scheduler_failure;
    bool any_stopped = false, any_short = false, any_local = false;
    double budget_s = plan->budget_s;

    ARRAY_FOREACH (const struct campaign_part, part, campaign->parts) {
        if (part->completion.launches && !campaign_part_is_finished(part))
            budget_s = part->completion.budget_s;
        any_local |= part->is_locked && !part->job.is_active;
        any_stopped |= !part->job.is_active && !part->is_locked && !campaign_part_is_finished(part);
        any_short |= !part->job.is_active && part->completion.shortfalls.count;
        any_short |= (part->job.has_failed || !part->job.state) && part->job.end == JOB_END_FAILED;
    }
    if (campaign_is_finished(campaign))
        step = xformat("mpituner %s %s", plan_is_study(plan) ? "scale" : "recommend", quoted);
    else if (!any_stopped && any_local)
        step = xformat("wait; `mpituner recommend %s` then prints the advice", quoted);
    else if (!any_stopped)
        step = xformat("wait; `mpituner submit %s -o %s --wait` follows the jobs", quoted_plan, quoted);
    else if (!submits && !any_short && budget_s != plan->budget_s)
        step = xformat("mpituner sweep %s -o %s --budget=%.10gs", quoted_plan, quoted, budget_s);
    else
        step = xformat("%smpituner %s %s -o %s", any_short ? "mend what is named above, then " : "",
                       submits ? "submit" : "sweep", quoted_plan, quoted);
    free(plan_path);
    free(quoted_plan);
    free(quoted);
    return step;
}

static void part_print(const struct campaign_part *part, const struct plan *plan, FILE *out)
{
    const struct job_report *job = &part->job;
    const struct strlist *failures = &part->completion.failures, *shortfalls = &part->completion.shortfalls;
    char *line = status_line(part, plan);

    fprintf(out, "%s\n", line);
    if (job->state)
        prose_print(out, 4, "  job %ld: %s (%s)", job->id, job->state, job->detail);
    else if (job->id)
        fprintf(out, "  job %ld: no longer listed by the scheduler\n", job->id);
    if (job->end_reason && !campaign_part_is_finished(part))
        prose_print(out, 4, "  it ended with: %s", job->end_reason);
    if (job->id && !job->is_waiting)
        fprintf(out, "  log: %s\n", job->log_path);
    for (size_t i = 0; i < shortfalls->count; i++)
        prose_print(out, 4, "  no answer for %s", shortfalls->items[i]);
    for (size_t i = 0; i < failures->count && i < MOST_FAILURE_LINES; i++)
        prose_print(out, 4, "  passed over %s", failures->items[i]);
    if (failures->count > MOST_FAILURE_LINES)
        fprintf(out, "  and %zu more, which --format json lists\n", failures->count - MOST_FAILURE_LINES);
    free(line);
}

static void part_add(const struct campaign_part *part, cJSON *object)
{
    cJSON_AddNumberToObject(object, "nodes", part->nodes);
    json_add_text(object, "state", state_word(part));
    cJSON_AddItemToObject(object, "job", job_id_to_json(part->job.id));
    json_add_text(object, "scheduler_state", part->job.state);
    json_add_text(object, "slurm_state", part->job.state); /* its earlier name */
    json_add_text(object, "detail", part->job.detail);
    json_add_text(object, "log", part->job.log_path);
    json_add_text(object, "error", part->job.end_reason);
    cJSON_AddNumberToObject(object, "searches", (double)part->completion.searches);
    cJSON_AddNumberToObject(object, "finished", (double)part->completion.finished);
    cJSON_AddNumberToObject(object, "launches", (double)part->completion.launches);
    cJSON_AddItemToObject(object, "seconds", json_rounded(part->completion.seconds, 4));
    cJSON_AddNumberToObject(object, "seconds_left", ceil(part->completion.left_s)); /* null if unknown */
    cJSON_AddItemToObject(object, "failures", json_from_strings(&part->completion.failures));
    cJSON_AddItemToObject(object, "shortfalls", json_from_strings(&part->completion.shortfalls));
}

void status_print_jobs(const struct campaign *campaign, const struct plan *plan, const char *directory,
                       FILE *out)
{
    ARRAY_FOREACH (const struct campaign_part, part, campaign->parts)
        part_print(part, plan, out);
    if (campaign->scheduler_failure && sweep_was_submitted(directory) && !campaign_is_finished(campaign))
        prose_print(out, 2, "A job may still be queued or running. %s", campaign->scheduler_failure);
}

static void status_print(const struct campaign *campaign, const struct plan *plan, const char *directory,
                         enum output_format format, FILE *out)
{
    char *step = status_next_step(campaign, plan, directory);

    if (format == OUTPUT_JSON) {
        cJSON *root = checked(cJSON_CreateObject());

        cJSON_AddNumberToObject(root, "format", 1);
        cJSON_AddBoolToObject(root, "finished", campaign_is_finished(campaign));
        cJSON *jobs = cJSON_AddArrayToObject(root, "jobs");
        ARRAY_FOREACH (const struct campaign_part, part, campaign->parts)
            part_add(part, json_append_object(jobs));
        json_add_text(root, "scheduler", campaign->scheduler ? campaign->scheduler->name : NULL);
        json_add_text(root, "scheduler_error", campaign->scheduler_failure);
        json_add_text(root, "slurm_error", campaign->scheduler_failure); /* its earlier name */
        json_add_text(root, "next", step);
        json_write_indented(root, out);
    } else {
        status_print_jobs(campaign, plan, directory, out);
        fprintf(out, "Next: %s\n", step);
    }
    free(step);
}

static int status_run(const void *config, const struct strlist *operands, struct error *err)
{
    const char *directory = operands->items[0];

    if (imports_refuse(directory, err))
        return fail_input(err, "%s holds imported logs, which have no jobs or progress; see `mpituner table`",
                          directory);
    struct plan *plan = sweep_stored_plan(directory, err);
    char *absolute = realpath(directory, NULL);
    struct campaign campaign = { 0 };
    const int rc = plan && absolute ? campaign_survey(absolute, plan, &campaign, err)
                                    : fail_within(err, "%s holds no sweep", directory);

    ARRAY_FOREACH (struct campaign_part, part, campaign.parts)
        part->is_locked = sweep_lock_is_held(directory, part->nodes);
    if (plan && !rc)
        status_print(&campaign, plan, directory, ((const struct status_config *)config)->format, stdout);
    campaign_clear(&campaign);
    plan_destroy(plan);
    free(absolute);
    return rc;
}

const struct command status_command = {
    { .name = "mpituner status",
      .usage = "DIR [OPTIONS]",
      .summary = "Show a sweep's jobs, its progress, and what to do next.",
      .example = "mpituner status results/cluster",
      .options = options },
    sizeof(struct status_config),
    1,
    1,
    .run = status_run,
};
