#include "tuner/sweep/sweep.h"
#include "tuner/analysis/completion.h"
#include "tuner/batch/scheduler.h"
#include "tuner/cli/command.h"
#include "tuner/cli/findings.h"
#include "tuner/cli/preview.h"
#include "tuner/os/process.h"
#include "tuner/render/shell.h"
#include "tuner/store/directory.h"
#include "tuner/sweep/guidance.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

struct sweep_config {
    const char *directory;
    struct plan_options plan;
    bool dry_run;
    bool here;
    enum output_format format;
};

static const struct option_spec options[] = {
    OPTION_SWEEP_DIRECTORY(struct sweep_config, "by default a new one in ./results"),
    OPTIONS_OF_PLAN(struct sweep_config),
    OPTIONS_OF_TUNING(struct sweep_config),
    OPTION_DRY_RUN(struct sweep_config,
                   "print the settings to try, launch lines and expected time, and store nothing"),
    OPTION_FLAG(struct sweep_config, here, "here", "measure on this machine even if it is a login node"),
    OPTION_FORMAT(struct sweep_config),
    { 0 },
};

/* One node count picks that part of a plan, as each job of `submit` does. Otherwise 0. */
static int only_nodes(const struct sweep_config *config)
{
    return config->plan.nodes.count == 1 ? config->plan.nodes.items[0] : 0;
}

/* The budget and such a node count hold for this run alone, and are not stored. */
static struct plan_options lasting_options(const struct sweep_config *config)
{
    struct plan_options lasting = config->plan;

    lasting.budget_s = 0;
    lasting.nodes.count = only_nodes(config) ? 0 : lasting.nodes.count;
    return lasting;
}

/* With a `budget_s` of 0 it leaves that to the plan. The caller frees it. */
static char *resume_command(const struct sweep_config *config, const char *plan_path, const char *directory,
                            double budget_s)
{
    const struct plan_options lasting = lasting_options(config);
    struct strlist words = { 0 };
    struct text text;
    FILE *out = text_open(&text);

    if (plan_options_are_given(&lasting))
        strlist_take(&words, sweep_plan_path(directory));
    else if (plan_path)
        strlist_add(&words, plan_path);
    const bool resubmits =
        only_nodes(config) && words.count && !config->here && sweep_was_submitted(directory);

    strlist_add(&words, "-o");
    strlist_add(&words, directory);
    if (budget_s > 0)
        strlist_addf(&words, "--budget=%.10gs", budget_s);
    if (config->here)
        strlist_add(&words, "--here");
    if (only_nodes(config) && !resubmits)
        strlist_addf(&words, "--nodes=%d", only_nodes(config));
    fputs(resubmits ? "mpituner submit" : "mpituner sweep", out);
    shell_write_words(&words, out);
    strlist_clear(&words);
    return text_close(&text);
}

/* A library that was left out has its reason, and does not count beside one that works. */
static int verdicts_check(const struct sweep *sweep, const struct sweep_config *config, const char *plan_path,
                          struct error *err)
{
    double wanted_s = 2 * sweep->request.budget_s;
    size_t working = 0, open = 0;

    ARRAY_FOREACH (const struct target_run, run, sweep->runs) {
        working += !run->failure;
        open += !run->failure &&
                results_find_target(sweep->results, run->mpi, &run->shape)->ending != ENDING_COMPLETE;
    }
    if (!open)
        return working ? 0 : fail(err, "no library works");
    ARRAY_FOREACH (const int, nodes, sweep->nodes) {
        struct completion completion = completion_at(sweep->results, sweep->request.plan, *nodes);

        wanted_s = fmax(wanted_s, completion.wanted_budget_s);
        completion_clear(&completion);
    }
    char *command = resume_command(config, plan_path, sweep->request.directory, ceil(wanted_s));
    fail(err, "the budget ended before a verdict; to continue: %s", command);
    free(command);
    return -1;
}

static void end_of_job_name(struct error *err)
{
    if (process_ran_out_of_time())
        fail(err, "stopped, since the job's time is nearly up");
}

static int sweep_finish(struct sweep *sweep, const struct sweep_config *config, const char *plan_path,
                        struct error *err)
{
    const double started = monotonic_seconds();
    const int rc = sweep_run(sweep, err);
    struct error lack;
    const bool is_finished = !rc && !verdicts_check(sweep, config, plan_path, &lack);
    char *directory = shell_quote(sweep->request.directory),
         *command = resume_command(config, plan_path, sweep->request.directory, config->plan.budget_s);

    progress_finish(sweep->request.progress);
    if (rc)
        end_of_job_name(err);
    if (rc && results_hold_timings(sweep->results))
        fail(err, "%s. No finished launch is lost; to continue: %s", err->text, command);
    if (!rc)
        fprintf(stderr, "%s %s. The results are in %s\n\n", is_finished ? "Done in" : "Stopped after",
                duration_format(monotonic_seconds() - started).text, directory);
    free(directory);
    free(command);
    if (rc)
        return -1;
    if (findings_print(sweep->results, sweep->request.plan, config->format, is_finished, err))
        return -1;
    fflush(stdout);
    return is_finished ? 0 : fail(err, "%s", lack.text);
}

static int login_node_refuse(const struct sweep_config *config, const char *plan_path, struct error *err)
{
    char *plan = shell_quote(plan_path ? plan_path : "plan.json");

    if (plan_options_are_given(&config->plan))
        fail(err, "this is a login node. To tune the compute nodes, give the same options to\n"
                  "    mpituner submit -o results/cluster --wait\n");
    else
        fail(err,
             "this is a login node. To tune the compute nodes:\n"
             "%s    mpituner submit %s -o results/cluster --wait\n",
             plan_path ? "" : "    mpituner init > plan.json\n", plan);
    free(plan);
    return fail(err, "%sTo measure this machine all the same, add --here", err->text);
}

static int plan_sweep(const struct sweep_config *config, const char *plan_path, struct error *err)
{
    const struct plan_options lasting = lasting_options(config);
    struct plan *plan = plan_open(plan_path, &lasting, err);
    struct progress progress = progress_create(stderr);

    if (!plan)
        return -1;
    if (!config->here && !plan_platform(plan) && scheduler_of_login_node()) {
        plan_destroy(plan);
        return login_node_refuse(config, plan_path, err);
    }
    char *invented = config->directory || config->dry_run ? NULL : sweep_directory_invent();
    const struct sweep_request request = {
        .plan = plan,
        .directory = config->directory && !config->dry_run ? config->directory : invented,
        .budget_s = config->plan.budget_s > 0 ? config->plan.budget_s : plan->budget_s,
        .nodes = only_nodes(config),
        .progress = &progress
    };
    process_catch_signals();
    struct sweep *sweep = sweep_open(&request, err);
    const int rc = !sweep            ? -1
                   : config->dry_run ? preview_print(sweep, config->format, err)
                                     : sweep_finish(sweep, config, plan_path, err);
    if (!sweep)
        end_of_job_name(err);
    sweep_close(sweep);
    if (invented && !sweep)
        rmdir(invented);
    free(invented);
    plan_destroy(plan);
    return rc;
}

/* As a job of `submit`, it also stores why it ended. */
static int sweep_command_run(const void *given, const struct strlist *operands, struct error *err)
{
    const struct sweep_config *config = given;
    const char *plan_path = operands->count ? operands->items[0] : NULL;
    const struct scheduler *scheduler = scheduler_of_job();

    if (!scheduler || !config->directory || config->dry_run)
        return plan_sweep(config, plan_path, err);
    char *log = job_log_path(config->directory, only_nodes(config), strtol(scheduler->job_id(), NULL, 10));
    const size_t start = job_start_store(log);
    const int rc = plan_sweep(config, plan_path, err);
    if (rc < 0)
        job_end_store(log, start, process_interrupted() ? JOB_END_INTERRUPTED : JOB_END_FAILED, err->text);
    else
        job_end_store(log, start, JOB_END_DONE, NULL);
    free(log);
    return rc;
}

const struct command sweep_command = {
    { .name = "mpituner sweep",
      .usage = "[PLAN] [OPTIONS]",
      .summary = "Measure on this machine or in this allocation, and print the advice.",
      .example = "mpituner sweep plan.json -o results/node --budget 5m",
      .options = options },
    sizeof(struct sweep_config),
    0,
    1,
    .run = sweep_command_run,
    .remote = { DESCRIBE_NODE_COMMAND, 2, allocation_describe_this_node },
};
