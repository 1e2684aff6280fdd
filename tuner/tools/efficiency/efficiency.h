/* What jobs used of what they were given, and what to ask for next time. NAN stands for "not known". */
#ifndef TUNER_TOOLS_EFFICIENCY_EFFICIENCY_H
#define TUNER_TOOLS_EFFICIENCY_EFFICIENCY_H

#include "tuner/tools/efficiency/accounting.h"

/* What must be said beside a job's figures, in the order of saying it. */
enum usage_note {
    NOTE_WAITING,
    NOTE_RUNNING,
    NOTE_NEVER_RAN,
    NOTE_TIMED_OUT,
    NOTE_OUT_OF_MEMORY,
    NOTE_FAILED,
    NOTE_STOPPED,
    NOTE_NO_STATE,
    NOTE_STEP_FAILED,
    NOTE_NO_ACCOUNTING,
    NOTE_NOT_YET_RECORDED,
    NOTE_NO_STEPS,
    NOTE_NO_CPU_TIME,
    NOTE_CPU_TIME_CUT,
    NOTE_NO_PEAK,
    NOTE_NO_TASK_COUNT,
    NOTE_NO_MEMORY_LIMIT,
    NOTE_NO_NODE_COUNT,
    NOTE_PEAK_ESTIMATED,
    NOTE_NODES_AVERAGED,
    NOTE_STEPS_OVERLAP,
    NOTE_OVERLAP_UNTIMED,
    NOTE_FIRST_NODE_ONLY,
    NOTE_EXTRA_CORES,
    NOTE_GPUS,
    NOTE_SHORT,
    NOTE_MAY_SPIN,
    USAGE_NOTE_COUNT
};

enum resource { RESOURCE_CPU, RESOURCE_MEMORY, RESOURCE_TIME, RESOURCE_COUNT };

/* In core-seconds, bytes or seconds. */
struct share {
    double used, given;
};

struct job_usage {
    const struct job_record *job;
    struct share shares[RESOURCE_COUNT];
    double node_peak_bytes; /* the most that one node can have held */
    bool notes[USAGE_NOTE_COUNT];
};

/* What a job, or all tasks of an array, should ask for. Each figure is NAN where there is no advice. */
struct next_request {
    double node_mib;
    double minutes;
    double cores;
    double busy_cores; /* on average, in the busiest job */
    bool is_doubled;   /* memory ran out */
    size_t completed;  /* the jobs that show a whole run */
};

struct share_summary {
    size_t jobs; /* those that have the figure */
    double overall, lowest, median, highest;
};

/* Of the jobs that ran and have ended. */
struct usage_summary {
    size_t jobs, completed, failed, timed_out, out_of_memory, stopped;
    double core_hours, idle_core_hours;
    struct share_summary shares[RESOURCE_COUNT];
};

struct job_usages {
    struct job_usage *items;
    size_t count;
};

double share_fraction(struct share share);
/* Borrows `jobs`. The caller frees the items. */
struct job_usages usages_assess(const struct accounting *jobs, bool has_accounting);
/* The tasks of the array that starts at `first`, or that job alone. It borrows from `usages`. */
struct job_usages usages_group(struct job_usages usages, size_t first);
struct next_request usages_advise(struct job_usages group);
struct usage_summary usages_summarise(struct job_usages usages);

#endif
