#ifndef TUNER_ANALYSIS_PROFILE_DEMAND_H
#define TUNER_ANALYSIS_PROFILE_DEMAND_H

#include "tuner/model/demand.h"
#include "tuner/model/profile.h"

/* The few cells that hold most of the profile's MPI time, heaviest first; at least one. Free with
 * demand_clear(). */
struct demand profile_demand(const struct profile *profile);

#endif
