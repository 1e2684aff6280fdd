/* The algorithms of a library that needs a launch for each. Every algorithm is screened once, beside those of
 * other collectives. The finalists are then timed singly, since collectives call each other. */
#ifndef TUNER_SEARCH_SCREENING_H
#define TUNER_SEARCH_SCREENING_H

#include "tuner/search/search.h"

/* Under the target's candidate `leader`, until done or until the stage's deadline. Fails as search_run()
 * does. */
int screening_run(struct search *search, size_t leader, struct error *err);
/* How many launches that is expected to take. */
double screening_launches(const struct space *space);

#endif
