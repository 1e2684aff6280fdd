/* What surrounds the timing loop in one cell: the benchmark's own set-up, and the figures beside the time. */
#ifndef BENCHMARKS_HARNESS_MEASURE_H
#define BENCHMARKS_HARNESS_MEASURE_H

#include "benchmarks/algorithms/variants.h"
#include "benchmarks/harness/session.h"

/* Gives the cell the titles of its figures. */
void measure_name_figures(struct cell *cell);
/* The members of the cell's team call it with the same seed, and get the same outcomes. */
void measure_cell(struct session *session, struct cell *cell, struct variants *variants, uint64_t seed);

#endif
