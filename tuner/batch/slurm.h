/* Questions to Slurm's own commands. */
#ifndef TUNER_BATCH_SLURM_H
#define TUNER_BATCH_SLURM_H

#include <stdbool.h>

#include "common/error.h"
#include "common/strlist.h"

/* The job that this process belongs to, or NULL. */
const char *slurm_job_id(void);
/* Whether a Slurm answers here, and we are in none of its jobs. */
bool slurm_is_login_node(void);

/* Runs a command of Slurm, and adds the lines that it prints. A failure is told in Slurm's words. */
int slurm_run(const struct strlist *argv, struct strlist *lines, struct error *err);
#define SLURM_ASK(lines, err, ...) slurm_ask((const char *const[]){ __VA_ARGS__, NULL }, lines, err)
int slurm_ask(const char *const *words, struct strlist *lines, struct error *err);

/* Adds the values of srun's --mpi that can start an MPI job here, `preferred` first. It may be NULL. */
int slurm_plugins(const char *preferred, struct strlist *plugins, struct error *err);
/* The path of Slurm's libpmi2, for the caller to free; or NULL. */
char *slurm_pmi_library(void);

#endif
