/* How many launches each stage takes, and how the budget is shared among the stages. */
#ifndef TUNER_SEARCH_SCHEDULE_H
#define TUNER_SEARCH_SCHEDULE_H

#include "tuner/search/search.h"

bool schedule_has_application_trials(const struct plan *plan);
/* Of each shape in a study. */
int schedule_repeats(const struct plan *plan);

/* Whether the search has that stage, of those that vet. */
bool schedule_vets(const struct search *search, enum stage stage);

/* A typical launch's share of the wall time in a stage. 0 before any launch. */
double schedule_launch_seconds(const struct search *search, enum stage stage);
/* The launches of a stage that the budget still allows, with or without leaving room for the later stages. */
double schedule_launches_left(const struct search *search, enum stage stage, bool leaves_room);
/* The least budget that allows any conclusion, and the expected time of the whole search. */
double schedule_least_seconds(const struct search *search);
double schedule_total_seconds(const struct search *search);
/* What is expected to remain once `stage` is under way. */
double schedule_seconds_left(const struct search *search, enum stage stage);

#endif
