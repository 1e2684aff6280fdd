/* What the login node settles for a sweep's jobs, since a mistake would else show after hours in the queue.
 */
#ifndef TUNER_SWEEP_PREFLIGHT_H
#define TUNER_SWEEP_PREFLIGHT_H

#include "tuner/sweep/campaign.h"

/* Warns of each library that does not work on this node. */
void preflight_warn(const struct plan *plan);
/* Builds each library's benchmark under `scratch`, and leaves it in the sweep's directory for the jobs that
 * inherit our environment. Warns of a library that fails, and fails if all do. */
int preflight_build(const struct plan *plan, const char *directory, const char *scratch, struct error *err);
/* The budget to give instead, if the plan's would let a job launch nothing; or else 0. */
double preflight_lacking_budget(const struct plan *plan, const struct campaign *campaign);

#endif
