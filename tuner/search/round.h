#ifndef TUNER_SEARCH_ROUND_H
#define TUNER_SEARCH_ROUND_H

#include "tuner/search/search.h"

/* Owned candidates. All zeroes is empty. */
struct field {
    struct candidate *items;
    size_t count;
};

/* Adds a copy, unless the field has it. */
void field_add(struct field *field, const struct candidate *candidate);
void field_clear(struct field *field);

/* Launches each candidate once, in shuffled order, and stores each launch as it ends.
 * Fails as search_run() does. */
int round_run(struct search *search, enum stage stage, const struct field *field, struct error *err);
/* A round of one of the target's candidates. */
int round_run_alone(struct search *search, enum stage stage, size_t candidate, struct error *err);

/* The parts of a round, for one whose launches differ in more than the candidate. The candidate must not be
 * among the target's own, which may move. */
int round_next(const struct target *target);
int round_launch(struct search *search, enum stage stage, int round, const struct candidate *candidate,
                 const struct workload *workload, struct error *err);

#endif
