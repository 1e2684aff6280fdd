#include "tuner/launch/conformance_launch.h"

#include "tuner/launch/gpu_launch.h"

#include <stdlib.h>

enum { MOST_DEFAULT_FAULTS = 32 };

/* "reduce+in-place:2052", for the caller to free. NULL unless the job failed in a call. */
static char *failed_call(const struct bench_job *job)
{
    const struct step *step = &job->result.last_step;

    return status_is_fault(job->launch.status) && step->benchmark
               ? xformat("%s+%s:%zu", step->benchmark, step->call_kind ? step->call_kind : "", step->bytes)
               : NULL;
}

static void default_fault_add(struct bench_runner *runner, const char *call, const struct step *step)
{
    const struct cell cell = { .benchmark = step->benchmark, .parameters = "", .bytes = step->bytes };

    strlist_add(&runner->exceptions, call);
    *ARRAY_APPEND(runner->default_faults.gaps) =
        (struct gap){ cells_intern(&runner->context->results->cells, &cell), DEFAULT_ALGORITHM,
                      STATUS_SKIPPED, xstrdup(step->call_kind ? step->call_kind : "any call") };
}

/* Launches the default from the call in which `failed` did. If it fails there too, that call becomes an
 * exception. */
static int default_fault_learn(struct bench_runner *runner, const struct bench_job *failed, const char *call,
                               bool *is_learnt, struct error *err)
{
    struct bench_job job = { .request = failed->request };

    job.request.recipe = &runner->survey.recipe;
    job.request.first_call = call;
    int rc = bench_jobs_run(&job, 1, runner->context->results, err);
    char *own_call = failed_call(&job);

    *is_learnt = !rc && call && same_text(own_call, call);
    if (*is_learnt)
        default_fault_add(runner, call, &job.result.last_step);
    else if (!rc && !own_call && status_is_fault(job.launch.status))
        rc = fail(err, "the default does not get as far as the conformance pass: %s", job.launch.detail);
    free(own_call);
    bench_job_clear(&job);
    return rc;
}

int conformance_launch(struct bench_runner *runner, struct trial *trial, struct error *err)
{
    struct bench_job job = { 0 };
    char *call = NULL;
    int rc = job_prepare(runner, trial, false, &job, err);

    for (bool goes_on = true; !rc && goes_on;) {
        bench_job_clear(&job);
        job.request.first_call = call;
        rc = bench_jobs_run(&job, 1, runner->context->results, err);
        free(call);
        job.request.first_call = call = failed_call(&job);
        goes_on = !rc && status_is_fault(job.launch.status) &&
                  runner->default_faults.gaps.count < MOST_DEFAULT_FAULTS;
        rc = goes_on ? default_fault_learn(runner, &job, call, &goes_on, err) : rc;
    }
    if (!rc && status_is_fault(job.launch.status)) {
        struct bench_result control = { 0 };

        if (!(rc = surroundings_check(runner, &control, err)))
            bench_failure_reword(&job, control.log);
        bench_result_clear(&control);
    }
    if (!rc && !(rc = gpu_validate(runner, trial, &job, err)))
        trial_finish(trial, &job);
    ARRAY_FOREACH (const struct gap, gap, runner->default_faults.gaps)
        *ARRAY_APPEND(trial->launch.gaps) =
            (struct gap){ gap->cell, gap->algorithm, gap->status, xstrdup(gap->detail) };
    bench_job_clear(&job);
    free(call);
    return rc;
}
