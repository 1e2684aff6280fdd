/* Real launches of the benchmark, for one library at one shape. */
#ifndef TUNER_LAUNCH_BENCH_RUNNER_H
#define TUNER_LAUNCH_BENCH_RUNNER_H

#include "tuner/batch/allocation.h"
#include "tuner/launch/bench_launch.h"
#include "tuner/launch/checks.h"
#include "tuner/mpi/family.h"
#include "tuner/topology/transports.h"

/* What all the runners of a sweep share. Everything is borrowed. */
struct launch_context {
    const struct plan *plan;
    const struct allocation *allocation;
    struct results *results;
    const char *scratch;
    const char *tuning_directory;
};

struct bench_runner {
    struct runner runner;
    const struct launch_context *context;
    const struct toolchain *toolchain;
    struct shape shape;
    struct strlist base_environment; /* the toolchain's, in a job of this shape */
    double deadline;                 /* for the trials under way, by monotonic_seconds(); 0 for none */
    bool knows_memory;               /* how many of its jobs that holds */
    struct strlist exceptions;       /* the calls in which the default fails, or that the plan rules out */
    struct launch default_faults;    /* a gap for each of the former */
    struct rank_order order;         /* from the plan's profile, if it may be tried */
    /* The rest comes from the survey. */
    const struct launcher *launcher;
    char *plugin; /* of srun */
    struct survey survey;
    struct bench_result found;
    struct bench_result inspected; /* the same with the family's log, if the plan varies the tunables */
    struct strlist environment;    /* of the default */
    struct mpi_library library;
    const struct mpi_family *family;
    struct transports transports;
    const struct build *default_build;         /* NULL if the plan has no builds */
    ARRAY_OF(struct exclusion) refused_builds; /* each under its name */
    /* These come from gpu_survey(). */
    enum buffers buffers;          /* of its benchmarks: the shape's, unless a rehearsal has no GPU */
    enum buffers gpus;             /* the vendor of the nodes' */
    int gpu_ranks_per_node;        /* that validate with them, if the GPUs cannot take the shape's; or 0 */
    struct strlist gpu_benchmarks; /* in which the default handles their memory */
};

/* Borrows its arguments. Nothing can be launched before bench_runner_survey() has succeeded. */
struct bench_runner *bench_runner_create(const struct launch_context *context,
                                         const struct toolchain *toolchain, const struct shape *shape);
void bench_runner_destroy(struct bench_runner *runner);
/* Starts the default once, without timing, to learn what the ranks really load and where they run. */
int bench_runner_survey(struct bench_runner *runner, struct error *err);
/* The default, timing nothing. Fails, with the cause, if it does not work. */
int bench_runner_probe(struct bench_runner *runner, struct bench_result *result, struct error *err);
/* The `recipe` of its struct runner. */
int bench_runner_recipe(struct runner *base, const struct candidate *candidate, struct recipe *recipe,
                        struct error *err);
/* For checks_make(). It borrows from the arguments. */
struct observation bench_runner_observe(const struct bench_runner *runner, const struct recipe *recipe,
                                        const struct bench_result *result, bool logged);

/* Fills in the job's request. Fails if a tuning file of the trial's recipe is missing. */
int job_prepare(const struct bench_runner *runner, const struct trial *trial, bool logs,
                struct bench_job *job, struct error *err);
/* A full disk or a dying allocation fails every launch, and must not be held against the one that met it. So
 * this fails unless the default still works, and sets `control` to its result. */
int surroundings_check(struct bench_runner *runner, struct bench_result *control, struct error *err);
/* Checks that the settings applied, and moves the job's launch to the trial. */
void trial_finish(struct trial *trial, struct bench_job *job);

/* For the `ask` of a struct mpi_library. */
char *library_tool_ask(const struct mpi_library *library, const char *const *words);

#endif
