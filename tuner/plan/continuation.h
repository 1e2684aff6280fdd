#ifndef TUNER_PLAN_CONTINUATION_H
#define TUNER_PLAN_CONTINUATION_H

#include "tuner/plan/plan.h"

/* Fails, naming the difference, unless `plan` measures what `earlier` did, perhaps at more shapes. */
int plan_check_continues(const struct plan *earlier, const struct plan *plan, struct error *err);

#endif
