/* Failures in a group: are they a setting's own, or do they come from sharing the nodes? */
#ifndef TUNER_LAUNCH_SHARING_H
#define TUNER_LAUNCH_SHARING_H

#include "tuner/launch/bench_launch.h"

/* Launches again until each crash or hang among the trials' jobs is explained. One that is not the doing of
 * its settings makes its trial void, and if sharing is the cause, later groups get fewer seats.
 * So does a job that keeps a CPU busy between its turns, which voids them all. */
int sharing_judge(struct trial *trials, struct bench_job *jobs, size_t count, struct results *results,
                  struct error *err);
/* Does nothing unless that is fewer than before. */
void seats_limit(struct runner *runner, size_t seats, const char *reason);

#endif
