/* Starts of mpituner-bench, alone or in lockstep, watched until they end. */
#ifndef TUNER_LAUNCH_BENCH_LAUNCH_H
#define TUNER_LAUNCH_BENCH_LAUNCH_H

#include "tuner/batch/allocation.h"
#include "tuner/launch/bench_output.h"
#include "tuner/launch/toolchain.h"
#include "tuner/model/runner.h"
#include "tuner/mpi/family.h"
#include "tuner/os/process.h"

/* Everything is borrowed. */
struct bench_request {
    const char *bench;
    const struct strlist *options; /* of the plan */
    const struct demand *demand;   /* likewise */
    const struct strlist *environment;
    const struct allocation *allocation;
    const struct shape *shape;
    const struct recipe *recipe;
    const struct workload *workload;  /* NULL for a survey, which times nothing */
    const struct strlist *exceptions; /* the calls that a conformance pass leaves out */
    const char *first_call;           /* at which it begins; or NULL */
    const char *scratch;              /* a directory that the ranks can write to */
    const char *tuning_directory;
    bool logs;                       /* asks UCX and the library to say what they chose */
    const struct mpi_family *family; /* NULL while it is unknown */
    double timeout_s;
    double stall_s; /* the longest that one step may take; INFINITY for no limit */
    double usual_s; /* of the default alone; 0 if unknown */
};

struct bench_result {
    struct bench_output output;
    struct strlist environment;
    char *log;
    struct process_result ended;
    /* What was being measured when it failed: a benchmark, a size and an algorithm or "-". A conformance pass
     * adds the kind of call, unless it was plain. Empty if unknown.
     */
    struct strlist last_step;
};

struct bench_job {
    struct bench_request request;
    struct bench_result result;
    struct launch launch;
};

/* Runs up to MOST_SEATS jobs in lockstep, and sets each one's result and the status, timings and gaps of its
 * launch. Fails only if they could not be started. Free each with bench_job_clear(), also after a failure. */
int bench_jobs_run(struct bench_job *jobs, size_t count, struct results *results, struct error *err);
/* Keeps the request. */
void bench_job_clear(struct bench_job *job);
/* Words a launch's failure anew, passing over the lines that a healthy launch printed too. */
void bench_failure_reword(const struct bench_result *result, const char *healthy_log, struct launch *launch);
void bench_result_clear(struct bench_result *result);
/* Applies the recipe's variables to a copy of `base`. */
void bench_environment(const struct strlist *base, const struct recipe *recipe, const char *tuning_directory,
                       struct strlist *environment);

#endif
