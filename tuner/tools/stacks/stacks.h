/* The stacks of a job's ranks, merged where they agree. */
#ifndef TUNER_TOOLS_STACKS_STACKS_H
#define TUNER_TOOLS_STACKS_STACKS_H

#include "tuner/launcher/rank_process.h"

#include <hwloc.h>

#define TRACE_NODE_COMMAND "trace-node"

struct rank_stack {
    char *host;
    struct rank_process process;
    struct strlist frames; /* innermost first */
    char *failure;         /* why there are none, or NULL */
};

struct stack_group {
    const struct rank_stack *first; /* that of the lowest rank */
    hwloc_bitmap_t ranks;
    struct strlist hosts; /* one for each rank */
};

/* All zeroes is empty. */
struct stacks {
    ARRAY_OF(struct rank_stack) ranks;
    ARRAY_OF(struct stack_group) groups; /* the odd ones first, and failures last */
    struct strlist notes;
    bool has_several_steps;
};

/* Adds frames such as "solve at cg.c:41", innermost first, from what gdb printed for all threads. They are
 * those of a thread that is in MPI, from that call outwards, or else all of the main thread's. */
void backtrace_parse(const char *printed, struct strlist *frames);
bool frame_is_mpi_call(const char *frame);
/* Stops the process for as long as gdb needs. A failure says what would mend it. */
int backtrace_take(pid_t pid, struct strlist *frames, struct error *err);

/* These collect the stacks on this machine, or through Slurm. The job goes on running. */
int tracing_run_here(const struct rank_processes *ranks, struct stacks *stacks, struct error *err);
/* `job` is as squeue shows it: "12", "12_3" for a task of an array, or "12.0" for one step. */
int tracing_run_in_job(const char *job, struct stacks *stacks, struct error *err);
/* What each node does for that. The one argument is the step, or NO_STEP for all. */
int tracing_serve_node(char *const *arguments, struct error *err);

/* Makes the groups, once all ranks are there, and notes the ranks that are missing. */
void stacks_merge(struct stacks *stacks);
bool stack_is_in_mpi(const struct rank_stack *stack);
void stacks_clear(struct stacks *stacks);

/* `subject` is such as "Job 12". Unless `in_full`, it keeps to about a screen. */
void stacks_write_text(const struct stacks *stacks, const char *subject, bool in_full, FILE *out);
void stacks_write_json(const struct stacks *stacks, FILE *out);

#endif
