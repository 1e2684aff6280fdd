/* The libraries of one shape take turns on the same nodes, so that they can be compared. */
#ifndef TUNER_SEARCH_TURNS_H
#define TUNER_SEARCH_TURNS_H

#include "tuner/search/search.h"

/* Returns the part of a library's budget that its turns need, and moves as much of that as the search can
 * spare to `reserved_s`. A lone library takes no turns. */
double turns_reserve(struct search *search);
/* What its turns take where the budget is ample. */
double turns_usual_seconds(const struct search *search);
/* Launches each library's default and its advice in shuffled rounds. Beyond the fewest rounds that allow a
 * conclusion, it spends at most `spare_s`. Fails as search_run() does. */
int turns_run(struct search *searches, size_t count, double spare_s, struct error *err);

#endif
