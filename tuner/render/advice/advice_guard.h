/* What a script or a module checks each time that it is used, before it sets the advised variables.
 * MPICH crashes on a tuning file that it cannot read, or that was written for another release. */
#ifndef TUNER_RENDER_ADVICE_ADVICE_GUARD_H
#define TUNER_RENDER_ADVICE_ADVICE_GUARD_H

#include "tuner/analysis/advice.h"

#define GUARD_COMPLAINT "mpituner: %s, so the library keeps its defaults"

/* The vendors' tools show only the GPUs that a job may use, which their device files do not tell. */
#define GUARD_NO_GPU "[ -z \"$({ nvidia-smi -L; rocminfo; } 2>/dev/null | grep -E '^GPU|gfx')\" ]"
/* In lines to paste, this follows advice that may crash a job with GPU buffers. */
#define GUARD_PASTED_FOR_GPUS GUARD_NO_GPU " || unset UCX_TLS"

struct condition {
    char *test;   /* shell code that prints nothing, and succeeds if the condition holds */
    char *reason; /* why not */
};

/* All zeroes checks nothing. */
struct guard {
    ARRAY_OF(struct condition) conditions;
};

/* Whether the advice sets the variable. The others come from the plan or the job, and the default has them
 * too. */
bool variable_is_advised(const struct advice *advice, const struct recipe_variable *variable);
/* Whether it holds only for the release that was measured, and that release can be recognised. */
bool advice_needs_release(const struct advice *advice);

void guard_add_file(struct guard *guard, const char *path);
/* The release is that of the library whose programs are on PATH. With `trusts_measured`, the installation
 * that was measured stands in unless the user has put one there: a script need not, to start its programs. */
void guard_add_release(struct guard *guard, const struct advice *advice, bool trusts_measured);
/* If the advice may crash a job with GPU buffers: that there is no GPU. */
void guard_add_gpus(struct guard *guard, const struct advice *advice);
void guard_clear(struct guard *guard);

#endif
