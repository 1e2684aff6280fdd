/* A verdict as a part of a journal's record. Gains are stored as speed-ups. */
#ifndef TUNER_STORE_VERDICT_JSON_H
#define TUNER_STORE_VERDICT_JSON_H

#include "tuner/model/results.h"

cJSON *verdict_to_json(const struct verdict *verdict);
/* NULL if it is damaged, or does not fit the target's proposals. It borrows from the target. */
struct verdict *verdict_from_json(const cJSON *object, const struct target *target);

#endif
