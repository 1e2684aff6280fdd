/* What a candidate must pass before it is advised. Advice acts on calls and sizes that no benchmark timed.
 */
#ifndef TUNER_JUDGE_VETTING_H
#define TUNER_JUDGE_VETTING_H

#include "tuner/judge/pairs.h"

enum outcome { OUTCOME_UNFINISHED, OUTCOME_FAILED, OUTCOME_PASSED };

/* One candidate in one of the stages that vet. Free with vetting_clear(). */
struct vetting {
    enum outcome outcome;
    struct strlist doubts;    /* while a probe is unfinished: the benchmarks that have lost in every round */
    enum status status;       /* of a failure; ok if it was only slower */
    const char *detail;       /* of that status; borrowed */
    struct effect effect;     /* where it failed, if that is known; and how slow it was */
    struct candidate suspect; /* the parts that are likeliest to have failed it */
    struct candidate rest;    /* the others, which must pass before those are blamed */
};

struct vetting vetting_judge(const struct results *results, const struct target *target, enum stage stage,
                             const struct candidate *candidate);
/* Whether it failed, and does not without the suspect. */
bool vetting_convicts(const struct results *results, const struct target *target, enum stage stage,
                      const struct vetting *vetting);
void vetting_clear(struct vetting *vetting);

#endif
