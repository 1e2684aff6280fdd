#ifndef TUNER_LAUNCH_METRIC_H
#define TUNER_LAUNCH_METRIC_H

#include "common/error.h"

/* Reads the number in the last line of a program's output that `metric` matches: the first number of its
 * first group, or else of the whole match. Fails unless there is one, above 0. */
int metric_read(const char *metric, const char *output_path, double *value, struct error *err);

#endif
