/* A thread that has the sums so far written now and then, since a job that is stopped gets no last word. A
 * handler of signals would change what the program does, and would miss SIGKILL. */
#ifndef BENCHMARKS_PROFILE_SNAPSHOTS_H
#define BENCHMARKS_PROFILE_SNAPSHOTS_H

#include <stdbool.h>

/* After SAMPLE_MS, unless that is 0, it calls `write` with `is_last`, and then ends the process. */
void snapshots_start(int world_size, void (*write)(bool is_last));
/* Afterwards `write` is not running, and is not called again. */
void snapshots_stop(void);

#endif
