/* What a call moved, and with whom. Callers hold the lock, and the call has succeeded. */
#ifndef BENCHMARKS_PROFILE_TRAFFIC_H
#define BENCHMARKS_PROFILE_TRAFFIC_H

#include "benchmarks/profile/tally.h"

/* The requests that a call was given, as they were before it. */
struct given_requests {
    MPI_Request *items;
    int count;
};

void traffic_record(const struct arguments *arguments, struct given_requests given, struct cost cost);
/* Before a call that frees a handle, which the library may then reuse. */
void traffic_forget(const struct arguments *arguments);

#endif
