/* The settings that a verdict does not advise: trade-offs, and the rest with their reasons. */
#ifndef TUNER_JUDGE_REJECTIONS_H
#define TUNER_JUDGE_REJECTIONS_H

#include "tuner/judge/candidate_states.h"
#include "tuner/judge/confirmation.h"

/* Accounts for all that the search met, beside the verdict's own settings. */
void rejections_gather(const struct results *results, const struct target *target,
                       const struct candidate_state *states, const struct confirmation *confirmation,
                       struct verdict *verdict);
/* "the same placement as the default". The caller frees it. */
char *same_placement_describe(const struct target *target, size_t same_as);

#endif
