/* What Slurm's accounting says of jobs, read from the output of sacct or seff. */
#ifndef TUNER_TOOLS_EFFICIENCY_ACCOUNTING_H
#define TUNER_TOOLS_EFFICIENCY_ACCOUNTING_H

#include "common/memory.h"

#include <stdbool.h>

/* The name comes last, since it may hold the separator. */
#define ACCOUNTING_COLUMNS                                                                                   \
    "JobID,JobIDRaw,State,ExitCode,Start,End,Elapsed,Timelimit,NNodes,NTasks,ReqCPUS,AllocCPUS,TotalCPU,"    \
    "ReqMem,MaxRSS,AllocTRES,TRESUsageInTot,JobName"

enum job_state {
    JOB_UNSTATED,
    JOB_WAITING,
    JOB_ACTIVE,
    JOB_COMPLETED,
    JOB_FAILED,
    JOB_TIMED_OUT,
    JOB_OUT_OF_MEMORY,
    JOB_STOPPED, /* by a person, or by Slurm for a reason outside the job */
};

/* One line of a listing: a job or a step. A figure that it does not give is NAN. */
struct job_line {
    enum job_state state;
    bool is_launched; /* a step of srun, rather than the script or the node's container */
    double exit_code, signal;
    double start_s, end_s, elapsed_s, limit_s, cpu_s;
    double nodes, tasks, cores, asked_cores, gpus;
    double memory_bytes;      /* allocated, on all nodes together */
    double task_peak_bytes;   /* of the largest task */
    double summed_peak_bytes; /* over the tasks */
};

struct job_record {
    char *id;     /* "12", "12_3", "12_[4-9]" or "12+0" */
    char *raw_id; /* this and the other texts may be NULL */
    char *cluster;
    char *name;
    const char *state_word; /* static */
    struct job_line whole;
    ARRAY_OF(struct job_line) steps;
    size_t line_number;
    bool is_step; /* only while a listing is read: `whole` is a step of job `id` */
    bool is_from_seff;
    bool is_from_queue; /* the controller told of it, and accounting did not */
};

/* All zeroes is empty. */
struct accounting {
    struct job_record *items;
    size_t count;
};

/* Fills an empty `jobs`, in the order of their numbers. Of several records of one job the last counts, as
 * in sacct. An error names the line. Free with accounting_clear() in any case. */
int accounting_parse(const char *listing, struct accounting *jobs, struct error *err);
/* Moves the records of `queue` into `jobs`, in place of those that are missing or had not ended. */
void accounting_update(struct accounting *jobs, struct accounting *queue);
/* Drops the jobs that none of `ids` names. It ends in NULL. */
void accounting_keep(struct accounting *jobs, char *const *ids);
void accounting_clear(struct accounting *jobs);

bool job_has_ended(enum job_state state);
/* Whether `id` is the job's own, or that of its array or heterogeneous job. */
bool job_answers_to(const struct job_record *job, const char *id);
bool jobs_share_array(const struct job_record *a, const struct job_record *b);

#endif
