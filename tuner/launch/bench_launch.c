#include "tuner/launch/bench_launch.h"

#include "common/file.h"
#include "common/random.h"
#include "common/roster.h"
#include "tuner/launch/watch.h"
#include "tuner/model/placement.h"
#include "tuner/model/tunables.h"
#include "tuner/mpi/libfabric.h"
#include "tuner/mpi/romio.h"
#include "tuner/mpi/ucc_log.h"
#include "tuner/mpi/ucx_log.h"
#include "tuner/os/environment.h"
#include "tuner/os/error_line.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* MPICH 4 over tcp can hang in MPI_Finalize, when every result is already written. */
#define FINALIZE_GRACE_S 2.0
#define FINALIZE_GRACE_PER_RANK_S 0.005
/* A job is looked at only a few times a second. */
#define LEAST_SEEN_WORK_S 1.0

/* The files of a job, and where its output goes. */
struct job_files {
    char *output, *progress, *log;
    int log_fd;
};

void bench_environment(const struct strlist *base, const struct recipe *recipe, const char *tuning_directory,
                       struct strlist *environment)
{
    strlist_add_all(environment, base);
    ARRAY_FOREACH (const struct recipe_variable, variable, recipe->variables) {
        char *value = recipe_value(variable, tuning_directory);

        environment_set(environment, variable->name, value);
        free(value);
    }
}

static void workload_arguments(const struct workload *workload, struct strlist *argv)
{
    struct random mixer = { (uint64_t)(monotonic_seconds() * 1e6) };
    char *sizes = sizes_text(&workload->sizes), *rewritten = sizes_text(&workload->rewritten_sizes);
    char *algorithms = strlist_join(&workload->algorithms, ","), *only = strlist_join(&workload->only, ",");

    strlist_add_all(argv, &workload->benchmarks);
    strlist_addf(argv, "--sizes=%s", sizes);
    strlist_addf(argv, "--cell-time=%.0fus", workload->cell_time_s * 1e6);
    strlist_addf(argv, "--seed=%d", 1 + (int)(random_next(&mixer) % INT_MAX));
    if (*rewritten)
        strlist_addf(argv, "--rewritten-sizes=%s", rewritten);
    if (*only)
        strlist_addf(argv, "--only=%s", only);
    if (*algorithms && !workload->forces)
        strlist_addf(argv, "--algorithms=%s", algorithms);
    free(sizes);
    free(rewritten);
    free(algorithms);
    free(only);
}

static void conformance_arguments(const struct bench_request *request, struct strlist *argv)
{
    strlist_add(argv, "--conformance");
    if (request->first_call)
        strlist_addf(argv, "--from=%s", request->first_call);
    for (size_t i = 0; i < request->workload->thresholds.count; i++)
        strlist_addf(argv, "--thresholds=%s", request->workload->thresholds.items[i]);
    for (size_t i = 0; i < request->exceptions->count; i++)
        strlist_addf(argv, "--except=%s", request->exceptions->items[i]);
}

/* Adds the cells that a profile asks for, and the file of its pattern. */
static int demand_add(const struct bench_request *request, struct strlist *argv, struct error *err)
{
    ARRAY_FOREACH (const struct demand_cell, cell, request->demand->cells)
        strlist_addf(argv, "--only=%s:%zu", cell->benchmark, cell->bytes);
    if (!request->demand->pattern)
        return 0;
    char *path = xformat("%s/pattern", request->scratch);
    const int rc = access(path, F_OK) ? file_replace(path, request->demand->pattern, err) : 0;

    strlist_addf(argv, "--pattern=%s", path);
    free(path);
    return rc;
}

/* The ways of measuring one benchmark and size share its weight. */
static void weights_assign(const struct demand *demand, const struct launch *launch, struct cells *cells)
{
    for (size_t i = 0; demand->cells.count && i < launch->timings.count; i++) {
        struct cell *cell = &cells->items[launch->timings.items[i].cell];
        double sharers = 0;

        ARRAY_FOREACH (const struct cell, other, *cells)
            sharers += other->bytes == cell->bytes && same_text(other->benchmark, cell->benchmark) &&
                       cell_is_on_gpu(other) == cell_is_on_gpu(cell);
        cell->weight = demand_weight(demand, cell->benchmark, cell->bytes) / sharers;
    }
}

static void command_build(const struct bench_request *request, const struct job_files *files,
                          struct strlist *argv)
{
    strlist_add_all(argv, &request->recipe->launch);
    strlist_add_all(argv, &request->recipe->wrapper);
    strlist_add(argv, request->bench);
    if (request->workload && request->workload->is_conformance)
        conformance_arguments(request, argv);
    else if (request->workload)
        workload_arguments(request->workload, argv);
    else
        strlist_add(argv, "--survey");
    if (request->buffers)
        strlist_addf(argv, "--buffers=%s", buffers_names[request->buffers]);
    strlist_add_all(argv, request->options);
    strlist_add(argv, "--quiet");
    strlist_addf(argv, "--expect-ranks=%d", shape_ranks(request->shape));
    strlist_addf(argv, "--output=%s", files->output);
    strlist_addf(argv, "--progress=%s", files->progress);
    if (request->rank_log)
        strlist_addf(argv, "--log=%s", request->rank_log);
    if (request->recipe->wrapper.count)
        strlist_add(argv, "--variables=" BOUND_VARIABLE);
    ARRAY_FOREACH (const struct recipe_variable, variable, request->recipe->variables)
        strlist_addf(argv, "--variables=%s", variable->name);
    /* Those that the library has, with their values. */
    for (const struct tunable *row = tunables; !request->workload && request->logs && row->name; row++)
        if (request->family && request->family->lists_variable &&
            request->family->lists_variable(row->name) && !recipe_find(request->recipe, row->name))
            strlist_addf(argv, "--variables=%s", row->name);
}

/* As a conformance pass does. The exit status cannot tell: at the first rank that exits with ours, a launcher
 * may kill the others, and then reports theirs. */
static bool ends_at_wrong_result(const struct bench_result *result)
{
    return strstr(result->log, "mpituner-bench: wrong result of ") != NULL;
}

/* Then the benchmark exits with a status of failure, although the launch has told all. */
static bool has_faulty_cell(const struct launch *launch)
{
    ARRAY_FOREACH (const struct gap, gap, launch->gaps)
        if (status_is_fault(gap->status))
            return true;
    return false;
}

/* The job has survived each faulty cell that it reported, so what ended it comes later. */
static const char *after_faulty_cells(const char *log)
{
    for (const char *report = log; (report = strstr(report, "mpituner-bench: "));) {
        char *line = xstrndup(report, strcspn(report, "\n"));

        report += strlen(line);
        log = fnmatch("mpituner-bench: +([! ]) at * under *: *", line, FNM_EXTMATCH) ? log : report;
        free(line);
    }
    return log;
}

void bench_failure_reword(struct bench_job *job, const char *healthy_log)
{
    struct bench_result *result = &job->result;

    free(result->cause);
    free(job->launch.detail);
    result->cause =
        job->launch.status == STATUS_WRONG ? xstrdup("a wrong result")
        : process_succeeded(&result->ended) && !*result->log
            ? xstrdup("it exited without results")
            : process_explain_against(&result->ended, after_faulty_cells(result->log), healthy_log);
    job->launch.detail = step_describe(&result->last_step, result->cause);
}

static void failure_record(struct bench_job *job)
{
    const struct process_result *ended = &job->result.ended;
    const bool hung = ended->end == PROCESS_TIMED_OUT || ended->end == PROCESS_ENDED_BY_US;

    if (job->result.output.finished && (hung || process_succeeded(ended) || has_faulty_cell(&job->launch)))
        return;
    job->launch.status = hung                                 ? STATUS_TIMEOUT
                         : ends_at_wrong_result(&job->result) ? STATUS_WRONG
                                                              : STATUS_FAILED;
    bench_failure_reword(job, "");
}

static void environment_build(const struct bench_request *request, struct strlist *environment)
{
    bench_environment(request->environment, request->recipe, request->tuning_directory, environment);
    if (request->logs) {
        ucx_log_enable(environment);
        ucc_log_enable(environment);
        rxm_log_enable(environment);
        romio_log_enable(environment);
    }
    if (request->logs && request->family && request->family->enable_log)
        request->family->enable_log(environment);
}

/* A new name each time, since network file systems cache the old ones. The caller frees it. */
static char *scratch_path(const char *scratch, const char *kind)
{
    static unsigned serial;

    return xformat("%s/%s-%u", scratch, kind, ++serial);
}

static int job_start(struct bench_job *job, const char *roster_path, size_t seat, size_t seats,
                     struct job_files *files, struct watched *watched, struct error *err)
{
    const struct bench_request *request = &job->request;
    struct strlist argv = { 0 };

    *files =
        (struct job_files){ scratch_path(request->scratch, "output"), scratch_path(request->scratch, "step"),
                            scratch_path(request->scratch, "log"), -1 };
    *watched = (struct watched){
        .progress_path = files->progress,
        .timeout_s = request->timeout_s,
        .stall_s = request->stall_s,
        .start_s = request->start_s + (double)(seats - 1) * request->usual_s,
        .grace_s = FINALIZE_GRACE_S + FINALIZE_GRACE_PER_RANK_S * shape_ranks(request->shape) * (double)seats,
    };
    command_build(request, files, &argv);
    if (roster_path) {
        strlist_addf(&argv, "--lockstep=%s", roster_path);
        strlist_addf(&argv, "--seat=%zu", seat);
    }
    environment_build(request, &job->result.environment);
    files->log_fd = open(files->log, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    const struct process process = { .argv = &argv,
                                     .environment = &job->result.environment,
                                     .output_fd = files->log_fd };
    const int rc = files->log_fd < 0                 ? fail_errno(err, "cannot write %s", files->log)
                   : demand_add(request, &argv, err) ? -1
                                                     : child_start(&process, &watched->child, err);

    strlist_clear(&argv);
    return rc;
}

static void job_read(struct bench_job *job, const struct job_files *files, const struct watched *watched,
                     struct results *results)
{
    struct bench_result *result = &job->result;

    result->last_step = step_parse(watched->progress);
    result->log = process_output(files->log_fd, NULL);
    result->ended = watched->ended;
    job->launch.work_s = watched->work_s >= LEAST_SEEN_WORK_S ? watched->work_s : 0;
    bench_output_read(files->output, &job->request.allocation->nodes, results, &result->output, &job->launch);
    weights_assign(job->request.demand, &job->launch, &results->cells);
    failure_record(job);
}

static void scratch_file_remove(char *path)
{
    if (path)
        unlink(path);
    free(path);
}

static int group_run(struct bench_job *jobs, size_t count, struct results *results, struct error *err)
{
    struct job_files files[MOST_SEATS];
    struct watched watched[MOST_SEATS];
    char *roster_path = count > 1 ? scratch_path(jobs->request.scratch, "roster") : NULL;
    size_t begun = 0;
    int rc = roster_path ? roster_create(roster_path, (int)count, err) : 0;

    /* Ranks spin while they start, so jobs that start quickly do so sooner one by one than all at once. */
    for (bool is_quick = true; begun < count && !rc; begun++) {
        is_quick = is_quick && (!begun || job_joins_quickly(&watched[begun - 1]));
        rc = job_start(&jobs[begun], roster_path, begun, count, &files[begun], &watched[begun], err);
    }
    rc = rc ? rc
            : group_watch(&(struct group){ watched, count, roster_path, jobs->request.deadline,
                                           jobs->request.allocation, jobs->request.shape->nodes },
                          err);
    for (size_t i = 0; i < begun; i++) {
        if (watched[i].child.guardian)
            child_reap(&watched[i].child, &watched[i].ended);
        if (!rc)
            job_read(&jobs[i], &files[i], &watched[i], results);
        jobs[i].launch.group = (int)count;
        if (files[i].log_fd >= 0)
            close(files[i].log_fd);
        scratch_file_remove(files[i].output);
        scratch_file_remove(files[i].progress);
        scratch_file_remove(files[i].log);
        free(watched[i].progress);
    }
    scratch_file_remove(roster_path);
    return rc;
}

static bool failed_silently(const struct bench_result *result, const struct launch *launch)
{
    if (launch->status != STATUS_FAILED || process_succeeded(&result->ended))
        return false;
    char *line = error_line(result->log);
    const bool is_silent = !line;

    free(line);
    return is_silent;
}

/* Hydra sometimes ends an aborted job before it has passed on what the ranks printed, so in a repeat they
 * write to a file. Other launches do not, since appends from several nodes can overwrite each other on NFS.
 * The repeat only supplies the cause: the failure stands even if it works. */
static int cause_recover(struct bench_job *job, struct results *results, struct error *err)
{
    struct bench_job repeat = { .request = job->request };
    char *rank_log = scratch_path(job->request.scratch, "log");

    repeat.request.rank_log = rank_log;
    const int rc = group_run(&repeat, 1, results, err);

    if (!rc && repeat.launch.status == STATUS_FAILED) {
        const int fd = open(rank_log, O_RDONLY | O_CLOEXEC);
        char *printed = process_output(fd, NULL);

        free(job->result.log);
        job->result.log = xformat("%s%s", printed, repeat.result.log);
        bench_failure_reword(job, "");
        free(printed);
        if (fd >= 0)
            close(fd);
    }
    scratch_file_remove(rank_log);
    bench_job_clear(&repeat);
    return rc;
}

int bench_jobs_run(struct bench_job *jobs, size_t count, struct results *results, struct error *err)
{
    bool all_succeeded = true;

    if (group_run(jobs, count, results, err) ||
        (count == 1 && failed_silently(&jobs->result, &jobs->launch) && cause_recover(jobs, results, err)))
        return -1;
    for (struct bench_job *job = jobs; job < jobs + count; job++) {
        struct layout *layout = &job->result.output.layout;
        struct error misplaced;

        all_succeeded &= process_succeeded(&job->result.ended);
        if (layout->hosts.count > (size_t)job->request.shape->nodes)
            layout_join_namesakes(layout);
        if (job->launch.status == STATUS_OK && layout_check_shape(layout, job->request.shape, &misplaced))
            launch_worsen(&job->launch, STATUS_IGNORED, misplaced.text);
    }
    if (all_succeeded)
        return 0;
    /* A step on a dead node would never end. */
    return allocation_roll_call(jobs->request.allocation, jobs->request.shape->nodes, err)
               ? -1
               : allocation_settle(jobs->request.allocation, err);
}

void bench_job_clear(struct bench_job *job)
{
    bench_result_clear(&job->result);
    launch_clear(&job->launch);
}

void bench_result_clear(struct bench_result *result)
{
    bench_output_clear(&result->output);
    step_clear(&result->last_step);
    strlist_clear(&result->environment);
    free(result->log);
    free(result->cause);
    result->log = result->cause = NULL;
}
