#ifndef BENCHMARKS_CELL_VALIDATION_H
#define BENCHMARKS_CELL_VALIDATION_H

#include "benchmarks/cell/bench.h"

/* Writes this round's data to where the call takes its input from. */
void validation_fill(const struct cell *cell, unsigned round);
/* Makes one call on fresh data, and checks this rank's buffers. All ranks give the same round. */
void validation_run(const struct cell *cell, unsigned round, struct outcome *outcome);

#endif
