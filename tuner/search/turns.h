/* The libraries of one shape take turns on the same nodes, so that they can be compared. */
#ifndef TUNER_SEARCH_TURNS_H
#define TUNER_SEARCH_TURNS_H

#include "tuner/search/search.h"

/* The part of a library's budget that its turns need. */
double turns_reserve(const struct search *search);
/* Launches each library's default and its advice in shuffled rounds. Beyond the fewest rounds that allow a
 * conclusion, it spends at most `spare_s`. Fails as search_run() does. */
int turns_run(struct search *searches, size_t count, double spare_s, struct error *err);

#endif
