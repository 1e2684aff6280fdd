#include "tuner/sweep/sweep.h"
#include "tuner/batch/scheduler.h"
#include "tuner/cli/command.h"
#include "tuner/cli/findings.h"
#include "tuner/cli/preview.h"
#include "tuner/os/process.h"
#include "tuner/render/shell.h"
#include "tuner/store/directory.h"
#include "tuner/sweep/guidance.h"

#include <stdlib.h>
#include <unistd.h>

struct sweep_config {
    const char *directory;
    double budget_s;
    int nodes;
    bool dry_run;
    bool here;
    enum output_format format;
};

static const struct option_spec options[] = {
    OPTION_SWEEP_DIRECTORY(struct sweep_config, "by default a new one in ./results"),
    OPTION_VALUE(struct sweep_config, budget_s, "budget", "TIME", option_duration,
                 "wall time per node count, such as 90s or 2h; replaces the plan's"),
    OPTION_VALUE(struct sweep_config, nodes, "nodes", "N", option_count, "measure only this node count"),
    OPTION_DRY_RUN(struct sweep_config,
                   "print the candidates, launch lines and expected time, and store nothing"),
    OPTION_FLAG(struct sweep_config, here, "here", "measure on this machine even if it is a login node"),
    OPTION_FORMAT(struct sweep_config),
    { 0 },
};

/* The caller frees it. */
static char *resume_command(const struct sweep_config *config, const char *plan_path, const char *directory)
{
    struct strlist words = { 0 };
    struct text text;
    FILE *out = text_open(&text);

    if (plan_path)
        strlist_add(&words, plan_path);
    strlist_add(&words, "-o");
    strlist_add(&words, directory);
    if (config->budget_s > 0)
        strlist_addf(&words, "--budget=%.10gs", config->budget_s);
    if (config->here)
        strlist_add(&words, "--here");
    /* A batch job of submit has neither of those options, and submit would refuse them. */
    const bool resubmits = config->nodes && plan_path && !(config->budget_s > 0) && !config->here &&
                           sweep_was_submitted(directory);
    if (config->nodes && !resubmits)
        strlist_addf(&words, "--nodes=%d", config->nodes);
    fputs(resubmits ? "mpituner submit" : "mpituner sweep", out);
    shell_write_words(&words, out);
    strlist_clear(&words);
    return text_close(&text);
}

static int sweep_finish(struct sweep *sweep, const struct sweep_config *config, const char *plan_path,
                        struct error *err)
{
    const double started = monotonic_seconds();
    const int rc = sweep_run(sweep, err);
    char *directory = shell_quote(sweep->request.directory),
         *command = resume_command(config, plan_path, sweep->request.directory);

    progress_finish(sweep->request.progress);
    if (rc && results_hold_timings(sweep->results))
        fail(err, "%s. No finished launch is lost; to continue: %s", err->text, command);
    if (!rc)
        fprintf(stderr, "Done in %s. The results are in %s\n\n",
                duration_format(monotonic_seconds() - started).text, directory);
    free(directory);
    free(command);
    return rc ? -1 : findings_print(sweep->results, sweep->request.plan, config->format, err);
}

static int login_node_refuse(const char *plan_path, struct error *err)
{
    char *plan = shell_quote(plan_path ? plan_path : "plan.json");

    fail(err,
         "this is a login node. To tune the compute nodes:\n"
         "%s    mpituner submit %s -o results/cluster --wait\n"
         "To measure this machine all the same, add --here",
         plan_path ? "" : "    mpituner init > plan.json\n", plan);
    free(plan);
    return -1;
}

static int plan_sweep(const struct sweep_config *config, const char *plan_path, struct error *err)
{
    struct plan *plan = plan_path ? plan_open(plan_path, err) : plan_parse("{}\n", err);
    struct progress progress = progress_create(stderr);

    if (!plan)
        return -1;
    if (!config->here && !plan_platform(plan) && scheduler_of_login_node()) {
        plan_destroy(plan);
        return login_node_refuse(plan_path, err);
    }
    char *invented = config->directory || config->dry_run ? NULL : sweep_directory_invent();
    const struct sweep_request request = {
        .plan = plan,
        .directory = config->directory && !config->dry_run ? config->directory : invented,
        .budget_s = config->budget_s > 0 ? config->budget_s : plan->budget_s,
        .nodes = config->nodes,
        .progress = &progress
    };
    process_catch_signals();
    struct sweep *sweep = sweep_open(&request, err);
    const int rc = !sweep            ? -1
                   : config->dry_run ? preview_print(sweep, config->format, err)
                                     : sweep_finish(sweep, config, plan_path, err);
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
    char *log = job_log_path(config->directory, config->nodes, strtol(scheduler->job_id(), NULL, 10));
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
