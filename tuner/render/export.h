/* Every timing of a sweep: a row per launch and cell. */
#ifndef TUNER_RENDER_EXPORT_H
#define TUNER_RENDER_EXPORT_H

#include "tuner/model/results.h"

enum export_format { EXPORT_CSV, EXPORT_JSON };

void export_write(const struct results *results, enum export_format format, FILE *out);

#endif
