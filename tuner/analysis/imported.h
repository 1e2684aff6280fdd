/* Advice from imported logs. It is never confirmed, and has no launch line. */
#ifndef TUNER_ANALYSIS_IMPORTED_H
#define TUNER_ANALYSIS_IMPORTED_H

#include "tuner/analysis/advice.h"

/* As advice_derive(), except that the advice owns its recipe. Its `gain.rounds` counts logs. */
struct advice imported_advice(const struct results *results, const struct target *target);

#endif
