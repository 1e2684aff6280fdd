/* Which candidates work, apply, and differ from each other. */
#ifndef TUNER_JUDGE_CANDIDATE_STATES_H
#define TUNER_JUDGE_CANDIDATE_STATES_H

#include "tuner/model/results.h"

struct candidate_state {
    size_t launches;    /* in the race */
    enum status status; /* the worst of those, or any fault of itself or of a candidate that it contains */
    const char *detail; /* borrowed; NULL if the status is ok */
    uint64_t placement;
    size_t same_as; /* a plainer candidate with the same variables and the same real placement; or itself */
};

/* One for each of the target's candidates. The caller frees them. */
struct candidate_state *candidate_states(const struct target *target);
/* Whether it has raced, works, applies, and is no copy of another. */
bool candidate_is_alive(const struct candidate_state *states, size_t candidate);
/* Why a setting of the candidate is measured but may not be advised; or NULL. */
const char *candidate_caveat(const struct target *target, const struct candidate *candidate);

#endif
