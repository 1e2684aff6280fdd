/* All that the pages show of one library and shape beside its advice, ready to be worded or drawn. */
#ifndef TUNER_ANALYSIS_MEASUREMENTS_H
#define TUNER_ANALYSIS_MEASUREMENTS_H

#include "tuner/analysis/best_algorithms.h"
#include "tuner/analysis/figures.h"

/* What a candidate varies. */
enum topic { TOPIC_OTHER, TOPIC_PLACEMENT, TOPIC_TRANSPORT };

/* A candidate's times, and how it did against the default in the search. Unlike advice, that is not
 * confirmed.
 */
struct candidate_row {
    struct figures figures;
    enum topic topic; /* TOPIC_OTHER unless it was launched in the search */
    char *obstacle;   /* it failed or copies another row, and so has no gain; or NULL */
    struct contrast contrast;
    struct interval gain; /* NAN where unknown */
    enum finding finding;
    bool is_tradeoff, is_advised, is_unverified;
};

struct measurements {
    struct candidate_row *candidates; /* one for each of the target's */
    size_t leader;                /* the advised candidate, or else the fastest that was timed often enough */
    struct gain_rows gains;       /* the leader's; none if that is the default */
    struct figures before, after; /* of confirmed advice: the default and itself, in the same rounds */
    struct contrast
        *placements; /* for each advised setting: if it places ranks, what it did to the benchmarks */
    struct algorithm_findings algorithms;
};

/* Sets the advice's `measurements`. Free them with measurements_destroy(). */
void measurements_add(const struct results *results, const struct series_list *list, struct advice *advice);
/* Accepts an advice without any. */
void measurements_destroy(struct advice *advice);

#endif
