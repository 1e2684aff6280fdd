#ifndef TUNER_CLI_FINDINGS_H
#define TUNER_CLI_FINDINGS_H

#include "tuner/cli/command.h"
#include "tuner/model/results.h"
#include "tuner/plan/plan.h"

/* Prints what a sweep has found: a study's scaling, or else the advice. Unless the sweep is finished,
 * the caller says what to do next. */
int findings_print(const struct results *results, const struct plan *plan, enum output_format format,
                   bool is_finished, struct error *err);
/* Prints a study as `mpituner scale` does without options. It is NULL in a build without that command. */
__attribute__((weak)) int study_findings_print(const struct results *results, const struct plan *plan,
                                               enum output_format format, struct error *err);
/* Prints what `mpituner compare` does for a sweep of two libraries. */
void pair_findings_print(const char *directory);

#endif
