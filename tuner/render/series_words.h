/* What a series of timings is called, and in which unit it is read, in tables and charts alike. */
#ifndef TUNER_RENDER_SERIES_WORDS_H
#define TUNER_RENDER_SERIES_WORDS_H

#include "tuner/model/cells.h"
#include "tuner/stats/statistics.h"

/* What a time is turned into. */
enum reading { READING_AS_STORED, READING_BANDWIDTH, READING_MESSAGE_RATE };

/* The benchmark suite whose logs it was imported from, "OSU" or "IMB"; or NULL. */
const char *series_suite(const struct cell *cell);
/* "latency within a node", "allreduce, float, OSU". The caller frees it. */
char *series_title(const struct cell *cell, bool names_suite);
/* "latency intra-node", for the name of a drawing. The caller frees it. */
char *series_file_name(const struct cell *cell);
/* Whether it is one of the extra cells, timed with send buffers rewritten before each call. */
bool cell_is_rewritten(const struct cell *cell);
/* The reading that its benchmark is known by. */
enum reading series_reading(const struct cell *cell);
const char *reading_unit(enum reading reading, const struct cell *cell);
struct interval reading_of(enum reading reading, const struct cell *cell, struct interval stored);

#endif
