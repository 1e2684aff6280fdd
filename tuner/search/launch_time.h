/* How long launches take, judged from those that have run. Each is 0 before any launch. */
#ifndef TUNER_SEARCH_LAUNCH_TIME_H
#define TUNER_SEARCH_LAUNCH_TIME_H

#include "tuner/search/workload.h"

/* The typical wall time of a launch in a stage: measured, or else judged from the race. */
double stage_launch_seconds(const struct search *search, enum stage stage);
/* A launch's share of the wall time of a group of `seats`, which start at once and then take turns. It tells
 * apart the launches of one stage that measure different cells. */
double workload_seconds(const struct search *search, enum stage stage, const struct workload *workload,
                        double seats);

#endif
