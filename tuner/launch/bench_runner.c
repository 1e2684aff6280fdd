#include "tuner/launch/bench_runner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/file.h"
#include "common/roster.h"
#include "tuner/launch/application_launch.h"
#include "tuner/launch/attribution.h"
#include "tuner/launch/conformance_launch.h"
#include "tuner/launch/sharing.h"
#include "tuner/store/directory.h"

/* Without a timeout in the plan, a launch is stopped when one step takes far longer than all of the
 * default's. */
#define DEFAULT_TIMEOUT_S 1800.0
#define FIRST_STALL_S 120.0
#define LEAST_STALL_S 8.0
#define STALL_FACTOR 10
#define LEAST_LARGE_STALL_S 30.0
#define LEAST_LARGE_TIMEOUT_S 120.0

enum { MOST_RANKS_STORED = 256, DISK_PROBE_BYTES = 1 << 20 };

/* On many ranks starting takes most of the time, which a step that hangs later need not be given again. A
 * launch that crawls is stopped as a whole, unless that would be held against whichever algorithm it had
 * reached. */
static void large_limits_set(const struct bench_runner *runner, const struct trial *trial,
                             struct bench_request *request)
{
    const double start_s = fmin(runner->survey.seconds, trial->usual_s);

    request->start_s = STALL_FACTOR * start_s;
    request->stall_s =
        fmin(request->stall_s, fmax(LEAST_LARGE_STALL_S, STALL_FACTOR * (trial->usual_s - start_s)));
    if (trial->stage != STAGE_ALGORITHMS && !stage_vets(trial->stage))
        request->timeout_s = fmax(LEAST_LARGE_TIMEOUT_S, 2 * STALL_FACTOR * trial->usual_s);
}

int job_prepare(const struct bench_runner *runner, const struct trial *trial, bool logs,
                struct bench_job *job, struct error *err)
{
    const struct launch_context *context = runner->context;
    /* The plan's timeout is for launches of its own sizes. In those that vet, one step may take that long. */
    const double timeout_s = stage_vets(trial->stage) ? 0 : context->plan->timeout_s;
    const double stall_s = context->plan->timeout_s > 0 ? context->plan->timeout_s
                           : trial->usual_s > 0         ? fmax(LEAST_STALL_S, STALL_FACTOR * trial->usual_s)
                                                        : FIRST_STALL_S;

    job->request = (struct bench_request){ .bench = runner->toolchain->bench,
                                           .options = &context->plan->benchmark_options,
                                           .demand = &context->plan->demand,
                                           .environment = &runner->base_environment,
                                           .allocation = context->allocation,
                                           .shape = &runner->shape,
                                           .buffers = trial->workload && !trial->workload->is_conformance
                                                          ? runner->buffers
                                                          : BUFFERS_HOST,
                                           .recipe = trial->recipe,
                                           .workload = trial->workload,
                                           .exceptions = &runner->exceptions,
                                           .scratch = context->scratch,
                                           .tuning_directory = context->tuning_directory,
                                           .logs = logs,
                                           .family = runner->family,
                                           .timeout_s = timeout_s > 0 ? timeout_s : DEFAULT_TIMEOUT_S,
                                           .stall_s = timeout_s > 0 ? INFINITY : stall_s,
                                           .usual_s = trial->usual_s,
                                           .deadline = runner->deadline };
    if (shape_is_large(&runner->shape) && trial->usual_s > 0 && !(context->plan->timeout_s > 0))
        large_limits_set(runner, trial, &job->request);
    return tuning_files_check(context->tuning_directory, trial->recipe, err);
}

static int default_run(const struct bench_runner *runner, const struct workload *workload,
                       struct bench_job *job, struct error *err)
{
    const struct trial trial = { .recipe = &runner->survey.recipe, .workload = workload };

    return job_prepare(runner, &trial, !workload, job, err)
               ? -1
               : bench_jobs_run(job, 1, runner->context->results, err);
}

/* On a full disk, a launch cannot even say why it failed. */
static int room_check(const struct launch_context *context, struct error *err)
{
    char *path = xformat("%s/room", context->scratch), *filler = xcalloc(DISK_PROBE_BYTES + 1, 1);
    const int rc = file_replace(path, memset(filler, 'x', DISK_PROBE_BYTES), err);

    unlink(path);
    free(filler);
    free(path);
    return rc;
}

int bench_runner_probe(struct bench_runner *runner, struct bench_result *result, struct error *err)
{
    struct bench_job job = { 0 };
    int rc = default_run(runner, NULL, &job, err);

    if (!rc && job.launch.status != STATUS_OK)
        rc = room_check(runner->context, err);
    if (!rc && job.launch.status != STATUS_OK) {
        char *line = strlist_join(&runner->survey.recipe.launch, " ");

        rc = fail(err, "the default launch (%s) does not work: %s", line, job.launch.detail);
        free(line);
    }
    *result = job.result;
    launch_clear(&job.launch);
    return rc;
}

int surroundings_check(struct bench_runner *runner, struct bench_result *control, struct error *err)
{
    return room_check(runner->context, err) ? -1 : bench_runner_probe(runner, control, err);
}

static void library_judge(const struct bench_runner *runner, const cJSON *run, struct launch *launch)
{
    const char *file = json_text(run, "library_file");

    if (same_text(json_text(run, "library"), runner->library.version_text) &&
        same_text(file, runner->library.file))
        return;
    char *detail = xformat("the ranks loaded another MPI library, %s", file ? file : "linked statically");
    launch_worsen(launch, STATUS_IGNORED, detail);
    free(detail);
}

struct observation bench_runner_observe(const struct bench_runner *runner, const struct recipe *recipe,
                                        const struct bench_result *result, bool logged)
{
    return (struct observation){ .launch = { &runner->library, &runner->shape, &result->environment,
                                             result->output.run, result->output.variables,
                                             logged ? result->log : NULL },
                                 .family = runner->family,
                                 .recipe = recipe,
                                 .tuning_directory = runner->context->tuning_directory,
                                 .order = &runner->order,
                                 .output = &result->output };
}

static struct bench_runner *runner_of(const struct trial *trial)
{
    return (struct bench_runner *)trial->runner;
}

void trial_finish(struct trial *trial, struct bench_job *job)
{
    const struct bench_runner *runner = runner_of(trial);
    const struct bench_result *result = &job->result;
    struct results *results = runner->context->results;
    struct launch *launch = &trial->launch;

    *launch = job->launch;
    job->launch = (struct launch){ 0 };
    if (launch->status == STATUS_OK) {
        const struct observation seen =
            bench_runner_observe(runner, trial->recipe, result, job->request.logs);

        library_judge(runner, result->output.run, launch);
        checks_make(&seen, trial->candidate, launch);
        launch->placement = checks_placement_digest(&result->output);
        layout_describe(&result->output.layout, trial->is_first ? MOST_RANKS_STORED : 0, &launch->ranks);
    }
    if (trial->workload && trial->workload->forces && trial->workload->algorithms.count)
        attribute_to_forced(results, &trial->workload->algorithms, result, launch);
    else if (status_is_fault(launch->status))
        attribute_to_step(results, trial->candidate, result, launch);
    attribute_the_rest(results, launch);
}

/* From a job that had the nodes to itself. */
static void memory_learn(struct bench_runner *runner, const struct bench_job *job)
{
    if (runner->knows_memory || !job->request.workload || job->request.workload->is_conformance ||
        !job->result.output.finished)
        return;
    runner->knows_memory = true;
    seats_limit(&runner->runner, (size_t)job->result.output.copies_that_fit,
                job->result.output.has_exclusive_gpus ? "the GPUs are in exclusive mode"
                : runner->buffers                     ? "the memory of the nodes or their GPUs holds no more"
                                                      : "the nodes' memory holds no more");
}

/* Without a workload, a trial only checks that its settings apply. */
static int group_run(struct trial *trials, size_t count, struct error *err)
{
    struct results *results = runner_of(trials)->context->results;
    struct bench_job jobs[MOST_SEATS] = { 0 };
    struct bench_result control = { 0 };
    int rc = 0;

    for (size_t i = 0; i < count && !rc; i++)
        rc = job_prepare(runner_of(&trials[i]), &trials[i],
                         trials[i].is_first && (candidate_find(trials[i].candidate, KNOB_VARIABLE, NULL) ||
                                                candidate_find(trials[i].candidate, KNOB_HINT, NULL)),
                         &jobs[i], err);
    rc = rc ? rc : bench_jobs_run(jobs, count, results, err);
    for (size_t i = 0; i < count && !rc && !control.log; i++)
        if (status_is_fault(jobs[i].launch.status))
            rc = surroundings_check(runner_of(&trials[i]), &control, err);
    if (!rc && count > 1)
        rc = sharing_judge(trials, jobs, count, results, err);
    else if (!rc)
        memory_learn(runner_of(trials), jobs);
    for (size_t i = 0; i < count; i++) {
        if (!rc && control.log && status_is_fault(jobs[i].launch.status))
            bench_failure_reword(&jobs[i], control.log);
        if (!rc)
            trial_finish(&trials[i], &jobs[i]);
        bench_job_clear(&jobs[i]);
    }
    bench_result_clear(&control);
    return rc;
}

/* Lowers `count` to what can share the nodes. A resumed sweep has to launch the default to learn that. */
static int seats_count(const struct trial *trials, size_t *count, struct error *err)
{
    for (size_t i = 0; i<*count && * count> 1; i++) {
        struct bench_runner *runner = runner_of(&trials[i]);
        struct bench_job job = { 0 };
        const int rc = runner->knows_memory || runner->runner.seats == 1
                           ? 0
                           : default_run(runner, trials[i].workload, &job, err);

        memory_learn(runner, &job);
        bench_job_clear(&job);
        if (rc)
            return -1;
        /* A trial that allows only a smaller group than the one before it begins the next. */
        if (runner->runner.seats < *count)
            *count = runner->runner.seats > i ? runner->runner.seats : i;
    }
    return 0;
}

/* The application cannot say whether a setting applied, so the benchmark is started the same way first. */
static int application_run(struct trial *trial, struct error *err)
{
    struct trial probe = { trial->runner, trial->stage, trial->candidate, trial->recipe,
                           .is_first = trial->is_first };
    struct bench_result control = { 0 };
    int rc = trial->is_first || trial->candidate->count ? group_run(&probe, 1, err) : 0;

    trial->launch = probe.launch;
    trial->launch.group = 1;
    if (rc || !status_is_usable(trial->launch.status))
        return rc;
    rc = application_launch(runner_of(trial), trial, &trial->launch, err);
    if (!rc && status_is_fault(trial->launch.status))
        rc = surroundings_check(runner_of(trial), &control, err);
    bench_result_clear(&control);
    return rc;
}

static int trials_run(struct trial *trials, size_t *count, struct error *err)
{
    const double started = monotonic_seconds();
    size_t counted = 0;
    struct bench_runner *runner = runner_of(trials);

    *count = trials->workload->is_application ? 1 : *count;
    runner->deadline = trials->most_s > 0 && !trials->workload->is_application ? started + trials->most_s : 0;
    const int rc = trials->workload->is_application ? application_run(trials, err)
                   : trials->workload->is_conformance
                       ? conformance_launch(runner, trials, err)
                       : seats_count(trials, count, err) || group_run(trials, *count, err);

    trials->is_overdue = rc && runner->deadline > 0 && monotonic_seconds() > runner->deadline &&
                         !process_interrupted() && !allocation_settle(runner->context->allocation, err);
    runner->deadline = 0;
    if (rc)
        return -1;
    for (size_t i = 0; i < *count; i++)
        counted += !trials[i].is_void;
    for (size_t i = 0; i < *count && counted; i++)
        trials[i].launch.seconds = (monotonic_seconds() - started) / (double)counted;
    return 0;
}

struct bench_runner *bench_runner_create(const struct launch_context *context,
                                         const struct toolchain *toolchain, const struct shape *shape)
{
    struct bench_runner *runner = xcalloc(1, sizeof *runner);

    runner->runner = (struct runner){ bench_runner_recipe, trials_run,
                                      plan_platform(context->plan) ||
                                              (plan_has_application(context->plan) && !context->plan->profile)
                                          ? 1
                                          : MOST_SEATS,
                                      NULL };
    if (strlist_contains(&context->plan->benchmarks, "startup") ||
        strlist_contains(&context->plan->benchmarks, "memory"))
        seats_limit(&runner->runner, 1, "other jobs would change what startup and memory measure");
    seats_limit(&runner->runner, (size_t)allocation_most_launches(context->allocation, shape),
                "the scheduler starts no more at once");
    if (context->plan->assume_commutative)
        strlist_add(&runner->exceptions, "non-commutative");
    runner->context = context;
    runner->toolchain = toolchain;
    runner->shape = *shape;
    if (context->plan->profile &&
        (context->plan->vary.all_that_is_sensible || plan_varies_rank_order(context->plan))) {
        const struct node *node = context->allocation->nodes.items;

        runner->order = rank_order_compute(
            &context->plan->demand.flows, shape,
            (int)fmax(node_count_allowed(node, LEVEL_SOCKET), node_count_allowed(node, LEVEL_NUMA)));
    }
    strlist_add_all(&runner->base_environment, &toolchain->environment);
    allocation_narrow(context->allocation, shape, &runner->base_environment);
    return runner;
}

void bench_runner_destroy(struct bench_runner *runner)
{
    if (!runner)
        return;
    survey_clear(&runner->survey);
    bench_result_clear(&runner->found);
    bench_result_clear(&runner->inspected);
    strlist_clear(&runner->environment);
    strlist_clear(&runner->base_environment);
    strlist_clear(&runner->exceptions);
    strlist_clear(&runner->gpu_benchmarks);
    launch_clear(&runner->default_faults);
    ARRAY_FOREACH (struct exclusion, refused, runner->refused_builds)
        exclusion_clear(refused);
    free(runner->refused_builds.items);
    rank_order_clear(&runner->order);
    transports_clear(&runner->transports);
    free(runner->runner.seats_limit);
    free(runner->plugin);
    free(runner);
}
