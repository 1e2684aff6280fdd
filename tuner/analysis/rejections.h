/* The settings that advice does not hand out: trade-offs, and the rest with their reasons. */
#ifndef TUNER_ANALYSIS_REJECTIONS_H
#define TUNER_ANALYSIS_REJECTIONS_H

#include "tuner/analysis/advice.h"
#include "tuner/analysis/standings.h"

/* Each passes over a setting that the advice already mentions. They take over `setting` and `detail`. */
void advice_reject(struct advice *advice, char *setting, enum status status, char *detail);
/* Returns false, and frees `setting`, if the pairs show no cell clearly faster. */
bool advice_add_tradeoff(struct advice *advice, char *setting, const struct pairs *pairs, const char *caveat);

/* Accounts for all else that the search met. `advised` is what the advice hands out. */
void rejections_gather(const struct results *results, const struct standings *standings,
                       const struct candidate *advised, struct advice *advice);

#endif
