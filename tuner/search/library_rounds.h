/* The libraries of one shape meet in lockstep, so that they can be compared. */
#ifndef TUNER_SEARCH_LIBRARY_ROUNDS_H
#define TUNER_SEARCH_LIBRARY_ROUNDS_H

#include "tuner/search/search.h"

/* Moves the part of a library's budget that those rounds need to `reserved_s`, as far as the search can spare
 * it. A lone library needs none. */
void library_rounds_reserve(struct search *search);
/* What its rounds take at the least. */
double library_rounds_seconds(const struct search *search);
/* Launches each library's default and its advice. Beyond the fewest rounds that allow a conclusion, it spends
 * at most `spare_s`. Fails as search_run() does. */
int library_rounds_run(struct search *searches, size_t count, double spare_s, struct error *err);
/* The rounds alone, until all have had `wanted` or, if that is 0, until every ratio is known. Sets how many
 * they have had. */
int library_rounds_extend(struct search *searches, size_t count, int wanted, double spare_s, int *done,
                          struct error *err);

#endif
