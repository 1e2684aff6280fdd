/* What each stage measures, what its launches cost, and how the budget is shared among the stages. */
#ifndef TUNER_SEARCH_SCHEDULE_H
#define TUNER_SEARCH_SCHEDULE_H

#include "tuner/search/search.h"

bool schedule_has_application_trials(const struct plan *plan);
/* Of each shape in a study. */
int schedule_repeats(const struct plan *plan);

/* Whether the search has that stage, of those that vet. */
bool schedule_vets(const struct search *search, enum stage stage);

/* Free with workload_clear(). */
struct workload schedule_workload(const struct search *search, enum stage stage);
/* Adds the sizes at which the candidate makes a library change its ways. */
void schedule_thresholds(const struct search *search, const struct candidate *candidate,
                         struct workload *workload);
void workload_clear(struct workload *workload);

/* The typical wall time of a launch in a stage: measured, or else judged from the race. 0 before any launch.
 */
double schedule_launch_seconds(const struct search *search, enum stage stage);
/* The launches of a stage that the budget still allows, with or without leaving room for the later stages. */
double schedule_launches_left(const struct search *search, enum stage stage, bool leaves_room);
/* The least budget that allows any conclusion, and the expected time of the whole search. */
double schedule_least_seconds(const struct search *search);
double schedule_total_seconds(const struct search *search);
/* What is expected to remain once `stage` is under way. */
double schedule_seconds_left(const struct search *search, enum stage stage);

#endif
