/* A cluster that SimGrid simulates: its nodes, and its launcher. */
#ifndef TUNER_LAUNCH_SMPIRUN_H
#define TUNER_LAUNCH_SMPIRUN_H

#include "tuner/launch/allocation.h"

/* Takes the place of allocation_discover() and allocation_describe(). */
int allocation_simulate(const char *platform, struct allocation *allocation, struct error *err);

#endif
