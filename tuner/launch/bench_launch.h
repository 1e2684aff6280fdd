/* Starts of mpituner-bench, alone or in lockstep, watched until they end. */
#ifndef TUNER_LAUNCH_BENCH_LAUNCH_H
#define TUNER_LAUNCH_BENCH_LAUNCH_H

#include "tuner/batch/allocation.h"
#include "tuner/launch/bench_output.h"
#include "tuner/launch/step.h"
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
    enum buffers buffers;
    const struct recipe *recipe;
    const struct workload *workload;  /* NULL for a survey, which times nothing */
    const struct strlist *exceptions; /* the calls that a conformance pass leaves out */
    const char *first_call;           /* at which it begins; or NULL */
    const char *scratch;              /* a directory that the ranks can write to */
    const char *rank_log;             /* where the ranks print, past the launcher; or NULL */
    const char *tuning_directory;
    bool logs;                       /* asks UCX and the library to say what they chose */
    const struct mpi_family *family; /* NULL while it is unknown */
    double timeout_s;
    double stall_s;  /* the longest that one step may take; INFINITY for no limit */
    double start_s;  /* more for the first step, which includes starting */
    double usual_s;  /* of the default alone; 0 if unknown */
    double deadline; /* of the budget, by monotonic_seconds(); 0 for none */
};

struct bench_result {
    struct bench_output output;
    struct strlist environment;
    char *log;
    struct process_result ended;
    struct step last_step;
    char *cause; /* of its failure; NULL if it worked */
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
/* Finds the cause of a failure anew, passing over the lines that a healthy launch printed too. */
void bench_failure_reword(struct bench_job *job, const char *healthy_log);
void bench_result_clear(struct bench_result *result);
/* Applies the recipe's variables to a copy of `base`. */
void bench_environment(const struct strlist *base, const struct recipe *recipe, const char *tuning_directory,
                       struct strlist *environment);

#endif
