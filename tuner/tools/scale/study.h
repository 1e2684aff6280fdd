/* The timings of one program at several sizes, from a sweep, a user's table or profiles. */
#ifndef TUNER_TOOLS_SCALE_STUDY_H
#define TUNER_TOOLS_SCALE_STUDY_H

#include "tuner/format/typed.h"
#include "tuner/model/results.h"
#include "tuner/plan/plan.h"

enum { MOST_STUDY_JOBS = 4096, MOST_CORES = 1 << 26 };

/* What a job asks for. All but `threads`, which are of one rank, count the whole job. 0 is unknown. */
struct job_size {
    int nodes, ranks, threads, cores, gpus;
};

enum measure {
    MEASURE_TIME,   /* in seconds, as are the two parts */
    MEASURE_METRIC, /* the application's own figure; inverted if it is a rate, so that lower is better */
    MEASURE_COMPUTATION,
    MEASURE_MPI,
    MEASURE_COUNT
};

struct runs {
    double *items; /* above 0 */
    size_t count;
};

struct study_job {
    struct job_size size;
    struct runs runs[MEASURE_COUNT];
    struct runs waits;           /* in the queue, in seconds; these may be 0 */
    const struct target *target; /* of a sweep that timed an application; otherwise NULL */
    size_t line;                 /* of its last row in a table */
};

/* All zeroes is empty. */
struct study {
    ARRAY_OF(struct study_job) jobs;
    char *subject;                         /* what was timed */
    char *tuning_directory;                /* for the recipes */
    const struct application *application; /* that the jobs ran; or NULL */
    enum origin origin;
    bool is_benchmark; /* a time is that of one call, not of a job */
    bool metric_is_rate;
    char *figure_heading;          /* of a table's times or rates; otherwise NULL */
    bool is_guessed;               /* that heading leaves room to doubt which they are */
    bool is_per_work;              /* a time is that of one step, say, and not of a job */
    size_t unended_line;           /* a table's last, if it has no line end; otherwise 0 */
    struct strlist sbatch;         /* options that every job needs, beyond its size */
    struct strlist private_sbatch; /* more of them, for asking Slurm and never for printing */
    struct strlist notes;
};

/* Finds it, or adds it; that may move the others. NULL beyond MOST_STUDY_JOBS. */
struct study_job *study_job(struct study *study, const struct job_size *size, struct error *err);
size_t study_job_runs(const struct study_job *job);
void study_clear(struct study *study);

/* Which timings of a sweep. NULL or 0 leaves the choice open; the notes then say what was chosen. */
struct study_choice {
    const char *mpi;
    const char *benchmark;
    size_t bytes;
    int ranks_per_node;
};

/* Before the plan is made public: sets `private_sbatch`, and notes where the whole script is. */
void study_keep_private(const struct plan *plan, struct study *study);
/* From the launches of the default. Borrows `results`, and `plan`, which may be NULL. */
int study_from_sweep(const struct results *results, const struct plan *plan,
                     const struct study_choice *choice, struct study *study, struct error *err);
/* Whether placeholders make the application's command, given as one text, differ between the jobs. */
bool study_command_varies(const struct study *study, const char *command);

struct table_request {
    const char *time_heading; /* of the column of times or rates; or NULL */
    const char *rate_heading; /* of a column of rates, whatever the heading seems to say; or NULL */
    const char *size_heading; /* or NULL */
    struct strlist ignored;   /* headings */
    enum decimal_mark mark;
    bool is_weak;
};

int study_from_table(const char *text, const struct table_request *request, struct study *study,
                     struct error *err);
int study_add_profile(const char *path, struct study *study, struct error *err);

#endif
