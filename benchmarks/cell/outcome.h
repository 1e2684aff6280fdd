#ifndef BENCHMARKS_CELL_OUTCOME_H
#define BENCHMARKS_CELL_OUTCOME_H

#include "benchmarks/ranks/sampling.h"
#include "benchmarks/ranks/team.h"
#include "common/error.h"
#include "common/status.h"

/* What became of a cell under one algorithm. It starts as all zeroes. */
struct outcome {
    enum status status;
    char detail[256];
    double median_us;
    double reading; /* of a gauge, which has no times */
    struct spread spread_us;
    double rank_mean_us;  /* OSU's figure for a collective: the mean over ranks of each one's mean; or NAN */
    double overlapped_us; /* with computation between the start of the call and its wait */
    int samples, calls_per_sample;
};

/* Keeps the first problem. */
void outcome_set(struct outcome *outcome, enum status status, const char *format, ...) PRINTF_LIKE(3);
/* Sets STATUS_FAILED unless `code` is MPI_SUCCESS. */
void outcome_note_call(struct outcome *outcome, int code);
/* Gives every member the worst outcome of any. Returns whether that is STATUS_OK. */
bool outcome_agree(struct outcome *outcome, const struct team *team);

#endif
