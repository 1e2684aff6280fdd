/* The launches that look for something to propose. Each fails as search_run() does. */
#ifndef TUNER_SEARCH_EXPLORE_H
#define TUNER_SEARCH_EXPLORE_H

#include "tuner/search/search.h"

/* `barred` is NULL, or what failed the first attempt; the race then leaves time for the second. */
int race_run(struct search *search, const struct candidate *barred, struct error *err);
/* Times the algorithms under the leader of the race. */
int algorithms_run(struct search *search, struct error *err);

/* Repeats the default, and ends the search. */
int study_run(struct search *search, struct error *err);

#endif
