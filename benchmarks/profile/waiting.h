/* How long ranks wait at a collective for the last to arrive. It needs no common clock. */
#ifndef BENCHMARKS_PROFILE_WAITING_H
#define BENCHMARKS_PROFILE_WAITING_H

#include "benchmarks/profile/pmpi.h"

#include <stdint.h>

/* The tuner sets it for --waiting. */
#ifndef MEASURES_WAITING
#define MEASURES_WAITING 0
#endif

struct waiting {
    uint64_t own_ns;
    uint64_t caused_ns; /* the others' waiting, if this rank came last */
};

void waiting_open(void);
void waiting_close(void);
/* Collective. It measures nothing on an intercommunicator. */
struct waiting waiting_measure(MPI_Comm comm);

#endif
