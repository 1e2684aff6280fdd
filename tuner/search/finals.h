/* With a profile and an application, the application picks from the race's best few. */
#ifndef TUNER_SEARCH_FINALS_H
#define TUNER_SEARCH_FINALS_H

#include "tuner/judge/confirmation.h"
#include "tuner/search/round.h"

/* As race_judge(). */
size_t application_trials_judge(struct search *search, const struct confirmation *confirmation,
                                struct round *next);

#endif
