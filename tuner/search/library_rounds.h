/* The libraries of one shape meet in lockstep, so that they can be compared. */
#ifndef TUNER_SEARCH_LIBRARY_ROUNDS_H
#define TUNER_SEARCH_LIBRARY_ROUNDS_H

#include "tuner/search/search.h"

/* Moves the part of a library's budget that those rounds need to `reserved_s`, as far as the search can spare
 * it. A lone library needs none. */
void library_rounds_reserve(struct search *search);
/* What its rounds take at the least. */
double library_rounds_seconds(const struct search *search);
/* Launches each library's default and its advice. Beyond the fewest rounds that allow a conclusion, it spends
 * at most `spare_s`. Fails as search_run() does. */
int library_rounds_run(struct search *searches, size_t count, double spare_s, struct error *err);

struct library_turns {
    int wanted;                /* rounds; 0 for as many as make every ratio known */
    struct strlist benchmarks; /* to time in them; empty for all */
    int done;                  /* set to the rounds that all have had */
    bool lacks_library;        /* set if one has stopped working */
};

/* The rounds alone. */
int library_rounds_extend(struct search *searches, size_t count, double spare_s, struct library_turns *turns,
                          struct error *err);

#endif
