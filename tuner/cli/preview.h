/* What `sweep --dry-run` prints. */
#ifndef TUNER_CLI_PREVIEW_H
#define TUNER_CLI_PREVIEW_H

#include "tuner/cli/command.h"
#include "tuner/sweep/sweep.h"

/* Launches the default of each library and shape once, to know how long launches take. */
int preview_print(struct sweep *sweep, enum output_format format, struct error *err);

#endif
