#include "tuner/tools/stacks/stacks.h"
#include "tuner/batch/visit.h"
#include "tuner/cli/command.h"
#include "tuner/os/proc_files.h"
#include "tuner/os/process.h"

#include <limits.h>
#include <stdlib.h>

struct stacks_config {
    enum output_format format;
    bool is_job, is_pid, in_full;
};

static const struct option_spec options[] = {
    OPTION_FLAG(struct stacks_config, is_job, "job",
                "the number is a Slurm job, even if a launcher here has that pid"),
    OPTION_FLAG(struct stacks_config, is_pid, "pid", "the number is a process; do not ask Slurm"),
    OPTION_FLAG(struct stacks_config, in_full, "all", "show every stack and every frame"),
    OPTION_FORMAT(struct stacks_config),
    { 0 },
};

static int pid_refuse(const char *id, bool exists, struct error *err)
{
    if (!exists)
        return fail_input(err, "there is no process %s on this machine", id);
    return fail(err,
                "process %s has no MPI ranks of yours under it on this machine; for srun, give the job's id",
                id);
}

/* Sets `subject` to what the id has turned out to be. */
static int stacks_collect(const struct stacks_config *config, const char *id, struct stacks *stacks,
                          const char **subject, struct error *err)
{
    char *end;
    const long number = strtol(id, &end, 10);
    /* Every process descends from the first. */
    const bool exists =
        !config->is_job && !*end && number > 1 && number <= INT_MAX && proc_status((pid_t)number, "Pid");
    const struct rank_processes ranks = exists ? ranks_under((pid_t)number) : (struct rank_processes){ 0 };
    struct error as_pid;
    int rc;

    pid_refuse(id, exists, &as_pid);
    *subject = ranks.count ? "Process" : "Job";
    if (ranks.count)
        rc = tracing_run_here(&ranks, stacks, err);
    else if (config->is_pid || (!config->is_job && !jobs_can_be_visited()))
        rc = pid_refuse(id, exists, err);
    else if ((rc = tracing_run_in_job(id, stacks, err)) && exists && err->exit_status == EXIT_BAD_INPUT)
        fail_within(err, "%s", as_pid.text);
    else if (!rc && !stacks->ranks.count)
        rc = fail(err, "found no MPI ranks in job %s; it may be between two launches", id);
    free(ranks.items);
    return rc;
}

static int stacks_run(const void *raw_config, const struct strlist *operands, struct error *err)
{
    const struct stacks_config *config = raw_config;
    const char *id = operands->items[0], *kind = NULL;
    struct stacks stacks = { 0 };
    bool has_any = false;

    if (!is_job_id(id))
        return fail_input(err, "\"%.200s\" is neither a pid nor a job's id, such as 12, 12_3 or 12.0", id);
    if (config->is_job && config->is_pid)
        return fail_input(err, "give --job or --pid, not both");
    int rc = stacks_collect(config, id, &stacks, &kind, err);
    stacks_merge(&stacks);
    ARRAY_FOREACH (const struct rank_stack, stack, stacks.ranks)
        has_any |= !stack->failure;
    if (!rc && !has_any)
        rc = stacks.ranks.count
                 ? fail(err, "no backtrace on %s: %s", stacks.ranks.items->host, stacks.ranks.items->failure)
                 : fail(err, "no backtrace could be taken");
    char *subject = xformat("%s %s", kind, id);
    if (!rc && config->format == OUTPUT_JSON)
        stacks_write_json(&stacks, stdout);
    else if (!rc)
        stacks_write_text(&stacks, subject, config->in_full, stdout);
    free(subject);
    stacks_clear(&stacks);
    return rc;
}

const struct command stacks_command = {
    { .name = "mpituner stacks",
      .usage = "JOBID|PID [OPTIONS]",
      .summary = "Show where the ranks of a stuck job are, the odd ones first.",
      .example = "mpituner stacks 48213",
      .options = options },
    sizeof(struct stacks_config),
    1,
    1,
    .run = stacks_run,
    .remote = { TRACE_NODE_COMMAND, 1, tracing_serve_node },
};
