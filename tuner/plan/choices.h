/* The keys of a plan that choose among benchmarks, settings and algorithms. */
#ifndef TUNER_PLAN_CHOICES_H
#define TUNER_PLAN_CHOICES_H

#include "tuner/plan/fields.h"

field_reader benchmarks_read;      /* struct strlist */
field_reader vary_read;            /* struct plan_vary */
field_reader fixed_variables_read; /* struct candidate */

void benchmarks_add_default(struct strlist *benchmarks);

#endif
