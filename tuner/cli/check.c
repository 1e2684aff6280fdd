#include "tuner/batch/scheduler.h"
#include "tuner/batch/visit.h"
#include "tuner/cli/command.h"
#include "tuner/os/process.h"
#include "tuner/tools/check/diagnosis.h"

#include <math.h>
#include <stdint.h>

struct check_config {
    enum output_format format;
    const char *mpicc;
    enum buffers buffers;
    double timeout_s;
    bool with_links, in_full;
};

static const struct option_spec options[] = {
    OPTION_FLAG(struct check_config, with_links, "links", "also time pairs of nodes, and name slow ones"),
    OPTION_VALUE(struct check_config, mpicc, "mpicc", "PROGRAM", option_text,
                 "the compiler of your program's MPI library, if the line does not show it"),
    { .name = "buffers",
      .value_name = "KIND",
      .parse = option_choice,
      .offset = offsetof(struct check_config, buffers),
      .choices = buffers_names,
      .help = "that your program passes to MPI" },
    { .name = "timeout",
      .value_name = "TIME",
      .parse = option_duration,
      .offset = offsetof(struct check_config, timeout_s),
      .fallback = "10m",
      .help = "for the launch, with any wait in the queue" },
    OPTION_FLAG(struct check_config, in_full, "all", "show a row for every rank"),
    OPTION_FORMAT(struct check_config),
    { 0 },
};

static int probe_make(const struct check_config *config, const struct strlist *operands,
                      struct launch_line *line, struct probe *probe, struct error *err)
{
    const double timeout_s = fmin(config->timeout_s, fmax(scheduler_seconds_left(), 1));

    if (!is_job_id(operands->items[0]))
        return launch_line_read(operands, config->mpicc, line, err)
                   ? -1
                   : probe_launch(line, config->with_links, timeout_s, probe, err);
    if (operands->count > 1 || config->with_links || config->mpicc)
        return fail_input(err, "a job's id takes no launch line, --links or --mpicc");
    return probe_running_job(operands->items[0], line, probe, err);
}

static int check_run(const void *raw_config, const struct strlist *operands, struct error *err)
{
    const struct check_config *config = raw_config;
    struct launch_line line = { .buffers = config->buffers };
    struct probe probe = { 0 };
    struct diagnosis diagnosis = { 0 };
    int status = -1;

    process_catch_signals();
    if (!probe_make(config, operands, &line, &probe, err)) {
        diagnosis_make(&probe, &line, &diagnosis);
        char *idle = probe.is_running
                         ? NULL
                         : allocation_remark_on_idle_nodes(probe.hosts.count, line.entry.mpiexec != NULL);
        if (idle)
            strlist_take(&diagnosis.notes, idle);
        if (config->with_links && !probe.links.count)
            strlist_add(&diagnosis.notes, "No links were timed: that needs one job on two nodes or more.");
        if (config->format == OUTPUT_JSON)
            diagnosis_write_json(&diagnosis, stdout);
        else
            diagnosis_write_text(&diagnosis, config->in_full, stdout);
        status = diagnosis.problems.count ? EXIT_FOUND_PROBLEM : EXIT_DONE;
    }
    diagnosis_clear(&diagnosis);
    probe_clear(&probe);
    launch_line_clear(&line);
    return status;
}

const struct command check_command = {
    { .name = "mpituner check",
      .usage = "[OPTIONS] -- LAUNCHER ARGS... [PROGRAM ARGS...] | [OPTIONS] JOBID",
      .summary = "Show where a launch line puts ranks, and what is wrong with it.",
      .example = "mpituner check -- srun -N2 -n8 -c4 ./app",
      .options = options,
      .runs_program = true,
      .option_after_file = "format" },
    sizeof(struct check_config),
    1,
    SIZE_MAX,
    .run = check_run,
    .remote = { PROBE_RANK_COMMAND, 4, probe_rank_run },
    .second_remote = { PROBE_NODE_COMMAND, 2, probe_node_run },
};
