#ifndef TUNER_PLAN_PUBLIC_PLAN_H
#define TUNER_PLAN_PUBLIC_PLAN_H

#include "tuner/plan/plan.h"

/* Leaves what goes with public results: the shapes, what is varied, the program's name and the job's
 * resources. Words in capitals stand for the program's arguments and directory. Accepts NULL. */
void plan_make_public(struct plan *plan);

#endif
