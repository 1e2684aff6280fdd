/* On many ranks, the largest sizes of a few benchmarks would take nearly all of the time. */
#ifndef TUNER_SEARCH_CEILINGS_H
#define TUNER_SEARCH_CEILINGS_H

#include "tuner/search/search.h"

/* No cell is timed for longer, and under a ceiling no single call takes longer. */
#define MOST_CELL_TIME_S 0.05
/* A plan with no more sizes than this has chosen each of them, and all are measured in every launch. */
enum { FEW_SIZES = 7 };

/* Whether the search may leave out sizes: on a large shape, with many that no profile asks for. */
bool ceilings_apply(const struct search *search);
/* The data that one call moves, as a multiple of the benchmark's size. */
double benchmark_load(const char *benchmark, const struct shape *shape);
/* The largest of the plan's sizes that is tuned. It follows from the ranks and the default's first launch, so
 * a resumed search finds the same. */
size_t ceiling_bytes(const struct search *search, const char *benchmark);
/* Adds a sentence for the user, if any size is left out. */
void ceilings_describe(const struct search *search, struct strlist *notes);

#endif
