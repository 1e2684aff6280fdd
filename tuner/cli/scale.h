#ifndef TUNER_CLI_SCALE_H
#define TUNER_CLI_SCALE_H

#include "tuner/cli/command.h"
#include "tuner/model/results.h"
#include "tuner/plan/plan.h"

/* Prints a study as `mpituner scale` does without options. */
int scale_print_sweep(const struct results *results, const struct plan *plan, enum output_format format,
                      struct error *err);

#endif
