/* One launch: what it was asked for, where it runs, and where its output goes. */
#ifndef BENCHMARKS_HARNESS_SESSION_H
#define BENCHMARKS_HARNESS_SESSION_H

#include "benchmarks/algorithms/switcher.h"
#include "benchmarks/cell/arena.h"
#include "benchmarks/cell/startup.h"
#include "benchmarks/harness/config.h"
#include "benchmarks/ranks/lockstep.h"
#include "benchmarks/ranks/progress.h"
#include "common/random.h"

struct session {
    const struct config *config;
    struct startup startup;
    struct world world;
    const struct switcher *switcher; /* or NULL */
    struct gpu gpu;
    struct arena arena;
    struct progress progress;
    struct lockstep lockstep;
    struct random random; /* in step on all ranks */
    FILE *records;        /* NULL except on rank 0 with --output */
    FILE *table;          /* NULL except on rank 0 without --quiet */
    int log_errno;        /* why this rank could not open --log; or 0 */
    bool has_found_fault;
};

/* From MPI_Init to MPI_Finalize. Returns the exit status. Bad usage, which `err` then describes, starts MPI
 * too, so that only one rank reports it. */
enum exit_status session_run(const struct config *config, bool is_usage_good, struct error *err);
/* Flushes the output, and tells every rank whether it was written. */
int session_flush(struct session *session, struct error *err);

#endif
