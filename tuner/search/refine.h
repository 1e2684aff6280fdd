/* Where the winning algorithm changes between two distant sizes, looks at a size between them. */
#ifndef TUNER_SEARCH_REFINE_H
#define TUNER_SEARCH_REFINE_H

#include "tuner/search/search.h"

/* Under the target's candidate `leader`, until no such gap is left or until the stage's deadline. */
int thresholds_refine(struct search *search, size_t leader, struct error *err);

#endif
