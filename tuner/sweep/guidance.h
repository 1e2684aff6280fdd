/* Reads a plan together with the profile that guides it. */
#ifndef TUNER_SWEEP_GUIDANCE_H
#define TUNER_SWEEP_GUIDANCE_H

#include "tuner/plan/plan_options.h"

/* As plan_with_options(). The plan's text also gets absolute paths and the profile's shape, so that its
 * stored copy means the same in a batch job, or from another directory. */
struct plan *plan_open(const char *path, const struct plan_options *options, struct error *err);

#endif
