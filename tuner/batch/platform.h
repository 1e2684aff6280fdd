/* The nodes of a cluster that SimGrid simulates, from its platform file. */
#ifndef TUNER_BATCH_PLATFORM_H
#define TUNER_BATCH_PLATFORM_H

#include "tuner/batch/allocation.h"

/* Takes the place of allocation_discover() and allocation_describe(). */
int allocation_simulate(const char *platform, struct allocation *allocation, struct error *err);

#endif
