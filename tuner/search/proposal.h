/* What is put to confirmation, and in how many rounds. */
#ifndef TUNER_SEARCH_PROPOSAL_H
#define TUNER_SEARCH_PROPOSAL_H

#include "tuner/judge/confirmation.h"
#include "tuner/search/round.h"

/* Whether the next proposal may hold settings that the last did not. */
bool proposal_may_differ(const struct target *target);
/* Removes the rules that cannot be handed out beside the candidate's own variables. */
int proposal_admit(struct search *search, struct candidate *candidate, struct error *err);
double proposal_least_seconds(const struct search *search, const struct candidate *candidate);
bool proposal_is_affordable(const struct search *search, const struct candidate *candidate);
/* Launches that take no turns may need many rounds, so their noise should be known first. */
bool proposal_lacks_noise(const struct search *search, const struct candidate *candidate);
/* Fixes its rounds from the noise seen and the time left, before the first of them. */
int proposal_store(struct search *search, const struct candidate *candidate,
                   const struct confirmation *earlier, struct error *err);
/* A round of the latest. */
void proposal_round_fill(struct search *search, const struct confirmation *so_far, struct round *round);

#endif
