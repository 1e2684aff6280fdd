/* How each algorithm did in the search, and the best for each collective and range of sizes: the advised
 * rules, and the search's findings between them. */
#ifndef TUNER_ANALYSIS_BEST_ALGORITHMS_H
#define TUNER_ANALYSIS_BEST_ALGORITHMS_H

#include "tuner/analysis/advice.h"
#include "tuner/analysis/contrast.h"

/* An algorithm that ever crashed, hung or computed wrongly is never the best, nor a tie. */
struct best_algorithm {
    const char *collective;             /* borrowed */
    const char *name;                   /* borrowed; NULL where none clearly beats the library's own choice */
    struct size_range sizes;            /* the rule's, or from the first to the last that was measured */
    const struct advised_setting *rule; /* borrowed; NULL if it is not advised */
    struct interval gain;               /* in the search, as estimate_bounds() gives it */
    struct strlist ties;                /* the other algorithms within 5% of it */
};

struct algorithm_findings {
    /* Series by series: over the library's own choice, under the candidate that last timed algorithms. */
    struct gain_rows gains;
    ARRAY_OF(struct best_algorithm) best;
};

/* Free with algorithm_findings_clear(). */
struct algorithm_findings algorithm_findings_make(const struct results *results,
                                                  const struct series_list *list,
                                                  const struct advice *advice);
void algorithm_findings_clear(struct algorithm_findings *findings);

#endif
