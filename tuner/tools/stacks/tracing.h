/* Collects the stacks of a job's ranks, on this machine or through Slurm. The job goes on running. */
#ifndef TUNER_TOOLS_STACKS_TRACING_H
#define TUNER_TOOLS_STACKS_TRACING_H

#include "tuner/tools/stacks/stacks.h"

/* The hidden command that traces one node of a job. */
#define TRACE_NODE_COMMAND "trace-node"

int tracing_run_here(const struct rank_processes *ranks, struct stacks *stacks, struct error *err);
/* `job` is as squeue shows it: "12", "12_3" for a task of an array, or "12.0" for one step. */
int tracing_run_in_job(const char *job, struct stacks *stacks, struct error *err);
/* What each node does for that. The one argument is the step, or NO_STEP for all. */
int tracing_serve_node(char *const *arguments, struct error *err);

#endif
