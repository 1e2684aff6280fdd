/* What a series of timings and its unit are called, in tables and charts alike. */
#ifndef TUNER_RENDER_SERIES_WORDS_H
#define TUNER_RENDER_SERIES_WORDS_H

#include "tuner/analysis/series.h"

/* "latency within a node", "allreduce, float, OSU". The caller frees it. */
char *series_title(const struct series *series, bool names_suite);
/* "time latency intra-node", for the name of a drawing. The caller frees it. */
char *series_file_name(const char *lead, const struct series *series);
const char *reading_unit(enum reading reading, const struct cell *cell);

#endif
