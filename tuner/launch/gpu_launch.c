#include "tuner/launch/gpu_launch.h"

#include "benchmarks/ops/catalog.h"

#include <stdlib.h>
#include <string.h>

#define CELL_TIME_S 250e-6

/* One for each of the usual protocols. */
static const size_t usual_sizes[] = { 8, 4096, 256 << 10 };

/* Both sides of each threshold too. Free `sizes` with sizes_clear(). */
static struct workload workload_make(const struct strlist *thresholds)
{
    struct workload workload = { .cell_time_s = CELL_TIME_S };

    for (size_t i = 0; i < COUNT_OF(usual_sizes); i++)
        sizes_add(&workload.sizes, usual_sizes[i]);
    for (size_t i = 0; i < thresholds->count && workload.sizes.count + 2 <= MOST_SIZES; i++) {
        const size_t below = strtoull(strchr(thresholds->items[i], ':') + 1, NULL, 10) / 8 * 8;

        if (below && below < LARGEST_SIZE_BYTES) {
            sizes_add(&workload.sizes, below);
            sizes_add(&workload.sizes, below + 8);
        }
    }
    return workload;
}

/* A wrong result fails the job, as a crash would. Its cells are kept out of the sweep's. */
static int recipe_run(const struct bench_runner *runner, const struct recipe *recipe,
                      struct workload *workload, struct bench_job *job, struct error *err)
{
    static const struct strlist no_options;
    static const struct demand no_demand;
    const struct trial trial = { .stage = STAGE_CONFORMANCE, .recipe = recipe, .workload = workload };
    struct results *apart = results_create(runner->context->results->directory);

    workload->benchmarks = runner->gpu_benchmarks;
    int rc = job_prepare(runner, &trial, false, job, err);

    job->request.options = &no_options;
    job->request.demand = &no_demand;
    job->request.buffers = runner->gpus;
    rc = rc ? rc : bench_jobs_run(job, 1, apart, err);
    ARRAY_FOREACH (const struct gap, gap, job->launch.gaps)
        if (status_is_fault(gap->status) && !status_is_fault(job->launch.status)) {
            const struct cell *cell = &apart->cells.items[gap->cell];
            char *detail = gap_describe(apart, gap);

            step_clear(&job->result.last_step);
            job->result.last_step = (struct step){ xstrdup(cell->benchmark), .bytes = cell->bytes };
            launch_worsen(&job->launch, gap->status, detail);
            free(detail);
        }
    results_destroy(apart);
    return rc;
}

/* Placements and rules hold only for the shape's own ranks, so fewer of those run under the rest. */
static int job_run(const struct bench_runner *runner, const struct trial *trial, struct workload *workload,
                   struct bench_job *job, struct error *err)
{
    bench_job_clear(job);
    if (!runner->gpu_ranks_per_node)
        return recipe_run(runner, trial->recipe, workload, job, err);
    struct bench_runner smaller = *runner;
    struct candidate variables = { 0 };
    struct recipe recipe = { 0 };

    smaller.shape.ranks_per_node = runner->gpu_ranks_per_node;
    smaller.base_environment = (struct strlist){ 0 };
    strlist_add_all(&smaller.base_environment, &runner->base_environment);
    allocation_narrow(runner->context->allocation, &smaller.shape, &smaller.base_environment);
    ARRAY_FOREACH (const struct setting, setting, *trial->candidate)
        if (setting->knob == KNOB_VARIABLE)
            candidate_set(&variables, setting);
    const bool failed = bench_runner_recipe(&smaller.runner, &variables, &recipe, err) ||
                        recipe_run(&smaller, &recipe, workload, job, err);

    recipe_clear(&recipe);
    candidate_clear(&variables);
    strlist_clear(&smaller.base_environment);
    return failed ? -1 : 0;
}

/* Drops the benchmarks in which the default fails, and all of them if it fails outside any. Sets `failure` to
 * the first cause, for the caller to free. */
static int benchmarks_sift(struct bench_runner *runner, struct workload *workload, char **failure,
                           struct error *err)
{
    const struct trial usual = { .candidate = &(struct candidate){ 0 }, .recipe = &runner->survey.recipe };
    struct strlist *left = &runner->gpu_benchmarks;
    struct bench_job job = { 0 };
    int rc = 0;

    while (left->count && !(rc = job_run(runner, &usual, workload, &job, err)) &&
           status_is_fault(job.launch.status)) {
        const char *culprit = job.result.last_step.benchmark;
        const bool is_known = culprit && strlist_contains(left, culprit);

        *failure = *failure ? *failure : xstrdup(job.launch.detail);
        for (size_t i = left->count; i--;)
            if (!is_known || same_text(left->items[i], culprit))
                strlist_remove(left, i);
    }
    bench_job_clear(&job);
    return rc;
}

/* Sifts all the benchmarks that take GPU buffers. Replaces `failure`. */
static int benchmarks_find(struct bench_runner *runner, char **failure, struct error *err)
{
#define NAME_OF(name, in_default_set) #name,
    static const char *const names[] = { "latency", "bandwidth", "sendrecv",
                                         TUNABLE_CATALOG(NAME_OF) COUNTED_CATALOG(NAME_OF) };
    struct workload workload = workload_make(&(struct strlist){ 0 });

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!same_text(names[i], "barrier"))
            strlist_add(&runner->gpu_benchmarks, names[i]);
    free(*failure);
    *failure = NULL;
    const int rc = benchmarks_sift(runner, &workload, failure, err);

    sizes_clear(&workload.sizes);
    return rc;
}

/* A shape for host buffers may have more ranks than the GPUs have room for, or admit in exclusive mode. */
static int ranks_fit(struct bench_runner *runner, char **failure, struct error *err)
{
    const struct shape *shape = &runner->shape;
    const int gpus = json_count(runner->found.output.run, "gpu_count", 1),
              fewer = gpus + (shape->nodes == 1 && gpus == 1);
    const bool may_shrink = !shape->buffers && fewer < shape->ranks_per_node;

    if (!may_shrink || shape->ranks_per_node <= MOST_RANKS_ON_GPU * gpus) {
        if (benchmarks_find(runner, failure, err))
            return -1;
        if (!may_shrink || runner->gpu_benchmarks.count || strstr(*failure, NOT_GPU_AWARE))
            return 0;
    }
    runner->gpu_ranks_per_node = fewer;
    return benchmarks_find(runner, failure, err);
}

int gpu_survey(struct bench_runner *runner, bool is_rehearsal, char **obstacle, struct error *err)
{
    const enum buffers wanted = runner->shape.buffers;
    struct survey *survey = &runner->survey;
    char *failure = NULL;

    buffers_parse(json_text(runner->found.output.run, "gpus"), &runner->gpus);
    if (wanted && wanted != runner->gpus && is_rehearsal) {
        strlist_addf(&survey->warnings,
                     "this node has no %s GPU, so the time is estimated with host buffers, and the GPU "
                     "transports are missing from the settings to try",
                     buffers_titles[wanted]);
        return 0;
    }
    runner->buffers = wanted;
    runner->gpus = wanted ? wanted : runner->gpus;
    if (!runner->gpus || shape_ranks(&runner->shape) == 1 || plan_is_study(runner->context->plan))
        return 0;
    const int rc = ranks_fit(runner, &failure, err);
    const char *title = buffers_titles[runner->gpus];

    /* With a build that takes no GPU buffers, there is no GPU job for the advice to break. */
    survey->vets_gpus = runner->gpu_benchmarks.count || (failure && strstr(failure, NOT_GPU_AWARE) &&
                                                         strstr(failure, "; " NEEDS_OTHER_BUILD));
    if (!rc && failure && runner->gpu_benchmarks.count)
        strlist_addf(&survey->warnings, "with %s buffers, the default fails %s", title, failure);
    else if (!rc && failure && wanted)
        *obstacle = xformat("%s buffers do not work: %s", title, failure);
    else if (!rc && !survey->vets_gpus)
        strlist_addf(&survey->warnings, "the advice could not be validated with %s buffers: %s", title,
                     failure);
    free(failure);
    return rc;
}

int gpu_validate(struct bench_runner *runner, const struct trial *trial, struct bench_job *pass,
                 struct error *err)
{
    struct workload workload = workload_make(&trial->workload->thresholds);
    struct bench_job job = { 0 };
    int rc = 0;

    while (!rc && runner->gpu_benchmarks.count && pass->launch.status == STATUS_OK &&
           !(rc = job_run(runner, trial, &workload, &job, err)) && status_is_fault(job.launch.status)) {
        char *default_failure = NULL;

        rc = benchmarks_sift(runner, &workload, &default_failure, err);
        /* It worked in the survey, so the GPUs are no longer what they were. */
        if (!rc && !runner->gpu_benchmarks.count)
            rc = fail(err, "the default no longer works with %s buffers: %s", buffers_titles[runner->gpus],
                      default_failure);
        if (!default_failure) {
            char *detail = xformat("with %s buffers, %s", buffers_titles[runner->gpus], job.launch.detail);

            launch_worsen(&pass->launch, job.launch.status, detail);
            step_clear(&pass->result.last_step);
            pass->result.last_step = job.result.last_step;
            job.result.last_step = (struct step){ 0 };
            free(detail);
        }
        free(default_failure);
    }
    bench_job_clear(&job);
    sizes_clear(&workload.sizes);
    return rc;
}
