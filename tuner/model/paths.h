/* Where things are in a sweep directory. */
#ifndef TUNER_MODEL_PATHS_H
#define TUNER_MODEL_PATHS_H

#include "tuner/model/results.h"

/* The caller frees these. */
char *sweep_plan_path(const char *directory);
char *sweep_tuning_directory(const struct results *results);
char *sweep_jobs_directory(const char *directory);

#endif
