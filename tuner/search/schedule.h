/* What each stage measures, what its launches cost, and how the budget is shared among the stages. */
#ifndef TUNER_SEARCH_SCHEDULE_H
#define TUNER_SEARCH_SCHEDULE_H

#include "tuner/search/search.h"

enum {
    ALGORITHM_LAUNCHES = 5,
    LEAST_ALGORITHM_LAUNCHES = 2,
    HEAT_SIZE = 4,
    MOST_FINALISTS = 3,
    FINALISTS_ROUNDS = 3
};

bool schedule_has_finals(const struct plan *plan);

/* Free with workload_clear(). */
struct workload schedule_workload(const struct search *search, enum stage stage);
void workload_clear(struct workload *workload);

/* The typical wall time of the default in a stage: measured, or else judged from the race. 0 before any
 * launch. */
double schedule_launch_seconds(const struct search *search, enum stage stage);
/* The time spent by which the race or the algorithms must end, to leave room for the later stages. */
double schedule_deadline(const struct search *search, enum stage stage);
/* Of each shape in a study. */
int schedule_repeats(const struct plan *plan);
/* The least budget that allows any conclusion. */
double schedule_least_seconds(const struct search *search);
/* The expected time of the whole search, and of what remains once `stage` is under way. */
double schedule_total_seconds(const struct search *search);
double schedule_seconds_left(const struct search *search, enum stage stage);

#endif
