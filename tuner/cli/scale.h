#ifndef TUNER_CLI_SCALE_H
#define TUNER_CLI_SCALE_H

#include "tuner/cli/command.h"
#include "tuner/plan/plan.h"
#include "tuner/store/results.h"

/* Prints what a sweep has found: a study's scaling, or else the advice. */
int findings_print(const struct results *results, const struct plan *plan, enum output_format format,
                   struct error *err);

#endif
