/* How a study scales, and which job to ask for. */
#ifndef TUNER_TOOLS_SCALE_SCALING_H
#define TUNER_TOOLS_SCALE_SCALING_H

#include "tuner/tools/scale/scaling_model.h"
#include "tuner/tools/scale/study.h"

/* What a job's size counts: GPUs where they vary and every job has some; nodes where cores are unknown. */
enum size_unit { SIZE_CORES, SIZE_GPUS, SIZE_NODES };

/* A run is short if start-up takes over this share of it. */
#define LARGEST_STARTUP_SHARE 0.1
/* MPI's share is followed up to this multiple of the largest size. */
enum { FARTHEST_CROSSOVER = 64 };

struct scaling_request {
    bool is_weak;
    double min_efficiency;
    double length;        /* of the runs to come, over those that were timed */
    struct sizes predict; /* in the unit of the jobs */
};

struct scaling_row {
    const struct study_job *job;
    int size;
    struct interval values[MEASURE_COUNT]; /* NAN where the study lacks the measure */
    struct interval speedup, efficiency;
    double startup_share; /* of its time, by a launch that does nothing; 0 if unknown or left out */
    char *refusal;        /* why Slurm would not take it; or NULL */
    double wait_s;        /* NAN if unknown */
    double solution_s;    /* the wait, and a run of the requested length */
    bool is_best;         /* of the layouts of its size */
    const struct scaling_row *beaten_by; /* the fastest smaller job, if this is its size's best and slower */
};

struct scaling {
    const struct study *study;
    struct scaling_request request;
    enum size_unit unit;
    enum measure judged;               /* from which the speed-ups come */
    ARRAY_OF(struct scaling_row) rows; /* by size, then the fastest first; the first is the baseline */
    size_t size_count;
    const struct scaling_row *efficient;   /* the largest that keeps the efficiency and gains by its size */
    const struct scaling_row *recommended; /* the same, unless the queue favours another */
    struct model models[MEASURE_COUNT];
    /* The size from which the models put MPI above computation: 0 if they never do, or there are none. */
    double crossover;
};

/* Borrows the study and the request's sizes. The study has at least one job. Free with scaling_clear(). */
struct scaling scaling_make(const struct study *study, const struct scaling_request *request);
/* Chooses the job again, once waits or refusals have changed. */
void scaling_choose(struct scaling *scaling);
void scaling_clear(struct scaling *scaling);
bool scaling_has(const struct scaling *scaling, enum measure measure);
/* Whether the length of a job is known, which a rate or the time of one step does not give. */
bool scaling_times_jobs(const struct scaling *scaling);
/* Fails if a table of two jobs or more gives figures that cannot be true. */
int scaling_check_table(const struct scaling *scaling, struct error *err);
/* The efficiency of a job of this size, with this value of the judged measure. */
double scaling_efficiency(const struct scaling *scaling, double size, double value);
/* A measure as users know it: a rate is turned the right way up again. */
struct interval scaling_shown(const struct scaling *scaling, enum measure measure, struct interval value);
/* Adds the options of sbatch for a row's job. */
void scaling_options(const struct scaling *scaling, const struct scaling_row *row, struct strlist *options);

#endif
