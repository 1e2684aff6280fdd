/* The options of a Slurm job, from a plan's "slurm" and a shape. */
#ifndef TUNER_BATCH_JOB_OPTIONS_H
#define TUNER_BATCH_JOB_OPTIONS_H

#include "tuner/plan/plan.h"

/* Adds the options of sbatch that give the shape its room. A count of 0 is left to Slurm. */
void job_options_of_shape(const struct shape *shape, struct strlist *options);
/* Adds the rest, but for the time limit. */
void job_options_of_plan(const struct plan_slurm *slurm, struct strlist *options);

#endif
