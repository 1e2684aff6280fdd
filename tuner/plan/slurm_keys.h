/* A plan's "slurm". */
#ifndef TUNER_PLAN_SLURM_KEYS_H
#define TUNER_PLAN_SLURM_KEYS_H

#include "tuner/plan/fields.h"

field_reader slurm_keys_read; /* struct plan_job */

#endif
