#ifndef BENCHMARKS_RANKS_PRIMING_H
#define BENCHMARKS_RANKS_PRIMING_H

#include "benchmarks/ranks/team.h"

/* Touches the pages of the library's shared-memory queues. Each slot faults on its first long message, and
 * there are more slots than a short cell has calls: unprimed, 8 KiB reads several times too slow. */
void priming_run(const struct team *node);

#endif
