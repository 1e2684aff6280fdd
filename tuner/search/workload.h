/* What the launches of each stage measure. */
#ifndef TUNER_SEARCH_WORKLOAD_H
#define TUNER_SEARCH_WORKLOAD_H

#include "tuner/search/search.h"

/* Where ceilings apply, the race and the algorithms are screened on a few sizes, unless all are asked for. */
enum coverage { COVERAGE_USUAL, COVERAGE_EVERY_SIZE };

bool stage_runs_application(const struct plan *plan, enum stage stage);

/* `algorithms` are those to time, or NULL for all that work. Free with workload_clear(). */
struct workload workload_of(const struct search *search, enum stage stage, enum coverage coverage,
                            const struct strlist *algorithms);
/* Adds the sizes at which the candidate makes a library change its ways. */
void workload_add_thresholds(const struct search *search, const struct candidate *candidate,
                             struct workload *workload);
/* Whether it measures this benchmark at that one of its sizes. */
bool workload_holds(const struct workload *workload, const char *benchmark, size_t bytes);
void workload_clear(struct workload *workload);

#endif
