#ifndef BENCHMARKS_OPS_NONBLOCKING_H
#define BENCHMARKS_OPS_NONBLOCKING_H

#include "benchmarks/cell/bench.h"

/* Computes for `cell->compute_s` and waits, unless `code` says that the call did not start. */
int request_finish(const struct cell *cell, int code, MPI_Request *request);

#endif
