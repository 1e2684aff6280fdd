/* Slurm: its commands, and the parts of its row. */
#ifndef TUNER_BATCH_SLURM_H
#define TUNER_BATCH_SLURM_H

#include <stdbool.h>

#include "tuner/batch/allocation.h"
#include "tuner/plan/plan.h"

/* The job that this process belongs to, or NULL. */
const char *slurm_job_id(void);
bool slurm_answers(void);

/* Runs a command of Slurm, and adds the lines that it prints. A failure is told in Slurm's words. */
int slurm_run(const struct strlist *argv, struct strlist *lines, struct error *err);
#define SLURM_ASK(lines, err, ...) slurm_ask((const char *const[]){ __VA_ARGS__, NULL }, lines, err)
int slurm_ask(const char *const *words, struct strlist *lines, struct error *err);

/* Adds the options of sbatch that give the shape its room. A count of 0 is left to Slurm. */
void slurm_options_of_shape(const struct shape *shape, struct strlist *options);
/* Adds the rest, but for the time limit. */
void slurm_options_of_keys(const struct plan_job *keys, struct strlist *options);

/* See struct scheduler. */
int slurm_plugins(const char *preferred, struct strlist *plugins, struct error *err);
char *slurm_pmi_library(void);
int slurm_discover(struct allocation *allocation, struct error *err);
void slurm_narrow(const struct allocation *allocation, const struct shape *shape,
                  struct strlist *environment);
void slurm_reach(const struct allocation *allocation, int nodes, struct strlist *argv,
                 struct strlist *environment);
int slurm_settle(const struct allocation *allocation, struct error *err);

#endif
