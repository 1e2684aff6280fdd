/* A plan's "scheduler", and the key of that name. */
#ifndef TUNER_PLAN_JOB_KEYS_H
#define TUNER_PLAN_JOB_KEYS_H

#include "tuner/plan/fields.h"

/* Ends in NULL. */
extern const char *const scheduler_names[];

/* Each reads into a struct plan. The second takes the scheduler from the item's key. */
field_reader scheduler_read, job_keys_read;

#endif
