#ifndef BENCHMARKS_HARNESS_SERIES_H
#define BENCHMARKS_HARNESS_SERIES_H

#include "benchmarks/harness/session.h"

/* Measures and reports every cell of a benchmark. It fails only if the output cannot be written. */
int series_run_all(struct session *session, const struct bench *bench, struct error *err);

#endif
