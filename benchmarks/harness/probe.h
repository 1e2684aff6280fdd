/* The MPI program that `mpituner check` starts. It reports raw facts in one file for each MPI job. */
#ifndef BENCHMARKS_HARNESS_PROBE_H
#define BENCHMARKS_HARNESS_PROBE_H

#include "common/probe_protocol.h"

/* Takes the place of main(), and returns the exit status. */
int probe_run(char *const *argv);

#endif
