/* The values of a plan's "slurm", which are those of sbatch. */
#ifndef TUNER_PLAN_SLURM_KEYS_H
#define TUNER_PLAN_SLURM_KEYS_H

#include "tuner/plan/fields.h"

field_reader slurm_line_read;    /* char * */
field_reader slurm_options_read; /* struct plan_job */

#endif
