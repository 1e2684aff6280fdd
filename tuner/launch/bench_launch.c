#include "tuner/launch/bench_launch.h"

#include "common/file.h"
#include "common/random.h"
#include "tuner/model/placement.h"
#include "tuner/mpi/romio.h"
#include "tuner/mpi/ucx_log.h"
#include "tuner/os/environment.h"
#include "tuner/os/telling_line.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* MPICH 4 over tcp can hang in MPI_Finalize, when every result is already written. */
#define FINALIZE_GRACE_S 2.0
#define FINALIZE_GRACE_PER_RANK_S 0.005

enum { LONGEST_STEP = 4096 };

struct watch {
    const char *path;
    double stall_s;
    double grace_s;
    char *step;
    double since;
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
    char *algorithms = strlist_join(&workload->algorithms, ",");

    strlist_add_all(argv, &workload->benchmarks);
    strlist_addf(argv, "--sizes=%s", sizes);
    strlist_addf(argv, "--cell-time=%.0fus", workload->cell_time_s * 1e6);
    strlist_addf(argv, "--seed=%d", 1 + (int)(random_next(&mixer) % INT_MAX));
    if (*rewritten)
        strlist_addf(argv, "--rewritten-sizes=%s", rewritten);
    if (*algorithms && !workload->forces)
        strlist_addf(argv, "--algorithms=%s", algorithms);
    free(sizes);
    free(rewritten);
    free(algorithms);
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
            sharers += other->bytes == cell->bytes && same_text(other->benchmark, cell->benchmark);
        cell->weight = demand_weight(demand, cell->benchmark, cell->bytes) / sharers;
    }
}

static void command_build(const struct bench_request *request, const char *output_path, const char *step_path,
                          struct strlist *argv)
{
    strlist_add_all(argv, &request->recipe->launch);
    strlist_add_all(argv, &request->recipe->wrapper);
    strlist_add(argv, request->bench);
    if (request->workload)
        workload_arguments(request->workload, argv);
    else
        strlist_add(argv, "--survey");
    strlist_add_all(argv, request->options);
    strlist_add(argv, "--quiet");
    strlist_addf(argv, "--expect-ranks=%d", shape_ranks(request->shape));
    strlist_addf(argv, "--output=%s", output_path);
    strlist_addf(argv, "--progress=%s", step_path);
    if (request->recipe->wrapper.count)
        strlist_add(argv, "--variables=" BOUND_VARIABLE);
    ARRAY_FOREACH (const struct recipe_variable, variable, request->recipe->variables)
        strlist_addf(argv, "--variables=%s", variable->name);
}

static bool has_stalled(void *context)
{
    struct watch *watch = context;
    struct error absent;
    char *step = file_read(watch->path, LONGEST_STEP, NULL, &absent);

    if (!same_text(step, watch->step))
        watch->since = monotonic_seconds();
    free(watch->step);
    watch->step = step;
    return monotonic_seconds() - watch->since >
           (step && starts_with(step, "done") ? watch->grace_s : watch->stall_s);
}

/* The caller frees it. */
static char *failure_describe(const struct bench_result *result, const char *healthy_log)
{
    const struct process_result *ended = &result->ended;
    char *cause = process_succeeded(ended) && !*result->log
                      ? xstrdup("it exited without results")
                      : process_explain_against(ended, result->log, healthy_log);
    char *detail = result->last_step.count < 3
                       ? xstrdup(cause)
                       : xformat("in %s at %s: %s", result->last_step.items[0],
                                 bytes_format(strtoull(result->last_step.items[1], NULL, 10)).text, cause);

    free(cause);
    return detail;
}

static void failure_record(const struct bench_result *result, struct launch *launch)
{
    const struct process_result *ended = &result->ended;
    const bool hung = ended->end == PROCESS_TIMED_OUT || ended->end == PROCESS_ENDED_BY_US;
    const bool validated =
        ended->end == PROCESS_EXITED && (ended->code == EXIT_DONE || ended->code == EXIT_FOUND_PROBLEM);

    if (result->output.finished && (hung || validated))
        return;
    char *detail = failure_describe(result, "");
    launch_worsen(launch, hung ? STATUS_TIMEOUT : STATUS_FAILED, detail);
    free(detail);
}

void bench_failure_reword(const struct bench_result *result, const char *healthy_log, struct launch *launch)
{
    char *recorded = failure_describe(result, "");

    /* Otherwise the benchmark itself has named the fault. */
    if (same_text(launch->detail, recorded)) {
        free(launch->detail);
        launch->detail = failure_describe(result, healthy_log);
    }
    free(recorded);
}

static int launch_once(const struct bench_request *request, struct results *results,
                       struct bench_result *result, struct launch *launch, struct error *err)
{
    static unsigned serial; /* a new name each time, since network file systems cache the old ones */
    char *output_path = xformat("%s/output-%u", request->scratch, ++serial);
    char *step_path = xformat("%s/step-%u", request->scratch, serial),
         *log_path = xformat("%s/log", request->scratch);
    struct strlist argv = { 0 };
    struct watch watch = { step_path, request->stall_s,
                           FINALIZE_GRACE_S + FINALIZE_GRACE_PER_RANK_S * shape_ranks(request->shape), NULL,
                           monotonic_seconds() };
    const struct process process = { &argv,
                                     &result->environment,
                                     open(log_path, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600),
                                     request->timeout_s,
                                     has_stalled,
                                     &watch,
                                     NULL };
    struct process_result ended = { 0 };

    command_build(request, output_path, step_path, &argv);
    bench_environment(request->environment, request->recipe, request->tuning_directory, &result->environment);
    if (request->logs) {
        ucx_log_enable(&result->environment);
        romio_log_enable(&result->environment);
    }
    if (request->logs && request->family && request->family->enable_log)
        request->family->enable_log(&result->environment);
    const int rc = process.output_fd < 0             ? fail_errno(err, "cannot write %s", log_path)
                   : demand_add(request, &argv, err) ? -1
                                                     : process_run(&process, &ended, err);
    if (!rc) {
        has_stalled(&watch);
        strlist_split(&result->last_step, watch.step ? watch.step : "", " \n");
        result->log = process_output(process.output_fd, NULL);
        bench_output_read(output_path, request->nodes, results, &result->output, launch);
        weights_assign(request->demand, launch, &results->cells);
        launch->seconds = ended.seconds;
        result->ended = ended;
        failure_record(result, launch);
    }
    if (process.output_fd >= 0)
        close(process.output_fd);
    unlink(output_path);
    unlink(step_path);
    free(watch.step);
    free(output_path);
    free(step_path);
    free(log_path);
    strlist_clear(&argv);
    return rc;
}

static bool failed_silently(const struct bench_result *result, const struct launch *launch)
{
    if (launch->status != STATUS_FAILED || process_succeeded(&result->ended))
        return false;
    char *line = telling_line(result->log), *recorded = failure_describe(result, "");
    const bool is_silent = !line && same_text(launch->detail, recorded);

    free(recorded);
    free(line);
    return is_silent;
}

/* Hydra sometimes ends an aborted job before it has passed on what the ranks printed. The repeat only
 * supplies the cause: the failure stands even if it works. */
static int cause_recover(const struct bench_request *request, struct results *results,
                         struct bench_result *result, struct launch *launch, struct error *err)
{
    struct bench_result repeated = { 0 };
    struct launch repeat = { 0 };
    const int rc = launch_once(request, results, &repeated, &repeat, err);

    if (!rc && repeat.status == STATUS_FAILED) {
        free(result->log);
        result->log = xstrdup(repeated.log);
        free(launch->detail);
        launch->detail = failure_describe(result, "");
    }
    launch_clear(&repeat);
    bench_result_clear(&repeated);
    return rc;
}

int bench_launch(const struct bench_request *request, struct results *results, struct bench_result *result,
                 struct launch *launch, struct error *err)
{
    if (launch_once(request, results, result, launch, err))
        return -1;
    return failed_silently(result, launch) ? cause_recover(request, results, result, launch, err) : 0;
}

void bench_result_clear(struct bench_result *result)
{
    bench_output_clear(&result->output);
    strlist_clear(&result->last_step);
    strlist_clear(&result->environment);
    free(result->log);
    result->log = NULL;
}
