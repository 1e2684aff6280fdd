/* The one timing loop. */
#ifndef BENCHMARKS_HARNESS_TIMING_H
#define BENCHMARKS_HARNESS_TIMING_H

#include "benchmarks/algorithms/variants.h"
#include "benchmarks/harness/session.h"

/* Names the cell and variant in the progress file. */
void timing_announce(struct session *session, const struct cell *cell, const struct variant *variant);
/* Warms up, times and validates the cell under each variant. The members of its team call it with the same
 * seed, and get the same outcomes. */
void timing_measure(struct session *session, struct cell *cell, struct variants *variants, uint64_t seed);
/* NAN if the benchmark reports no bandwidth. */
double timing_mb_per_s(const struct cell *cell, const struct outcome *outcome);

#endif
