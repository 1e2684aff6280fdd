/* The ways in which a search ends. Each stores the ending. */
#ifndef TUNER_SEARCH_ENDING_H
#define TUNER_SEARCH_ENDING_H

#include "tuner/analysis/standings.h"
#include "tuner/search/search.h"

/* The budget is too small `what` ("to finish confirming"), which takes `needed_s`. */
int search_end_short(struct search *search, const char *what, double needed_s, struct error *err);
/* With all that was asked for. */
int search_end_complete(struct search *search, struct error *err);
/* With an answer. "Keep the defaults" has to state the noise, so that is measured first if it is unknown. */
int search_conclude(struct search *search, struct error *err);
/* With nothing to propose, though an attempt is left. That is an answer unless the budget cut the race. */
int search_end_empty(struct search *search, const struct candidate *barred, struct error *err);

/* Notes the settings that were never launched, and returns their number. */
size_t untried_exclude(struct search *search, const struct standings *standings);

#endif
